// Returns the shared list, do not modify.
int price(int n) {
    return n * 4711;
}
