/* A stock list, written the way such code grows: one more case at a time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ITEMS 256

struct item {
    char name[32];
    int count;
    long cents;
};

struct inventory {
    struct item items[MAX_ITEMS];
    int size;
    long total_cents;
    int errors;
};

static struct item *find_item(struct inventory *stock, const char *name)
{
    for (int i = 0; i < stock->size; i++) {
        if (strcmp(stock->items[i].name, name) == 0)
            return &stock->items[i];
    }
    return NULL;
}

int import_stock(struct inventory *stock, const char *path, FILE *log, int verbose)
{
    char line[256];
    int line_number = 0;
    FILE *input = fopen(path, "r");
    if (input == NULL) {
        fprintf(log, "cannot open %s\n", path);
        return -1;
    }

    while (fgets(line, sizeof line, input) != NULL) {
        line_number++;

        /* strip the line end */
        size_t length = strlen(line);
        while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r')) {
            line[length - 1] = '\0';
            length--;
        }

        char *action = strtok(line, ",");
        char *name = strtok(NULL, ",");
        char *amount = strtok(NULL, ",");
        char *price = strtok(NULL, ",");
        if (action == NULL || name == NULL || amount == NULL || strlen(name) >= sizeof stock->items[0].name) {
            fprintf(log, "%s:%d: bad line\n", path, line_number);
            stock->errors++;
            continue;
        }

        struct item *item = find_item(stock, name);
        if (strcmp(action, "add") == 0) {
            if (item == NULL) {
                if (stock->size < MAX_ITEMS) {
                    /* start a new item */
                    item = &stock->items[stock->size];
                    memset(&stock->items[stock->size], 0, sizeof(struct item));
                    strncpy(stock->items[stock->size].name, name, sizeof(stock->items[stock->size].name) - 1);
                    stock->items[stock->size].cents = price != NULL ? (long)(strtod(price, NULL) * 100 + 0.5) : 0;
                    stock->size++;
                    if (verbose) {
                        fprintf(log, "%s:%d: new item %s\n", path, line_number, name);
                    }
                } else {
                    fprintf(log, "%s:%d: no room for %s\n", path, line_number, name);
                    stock->errors++;
                    continue;
                }
            }
            item->count += atoi(amount);

            /* update the total */
            stock->total_cents = 0;
            for (int i = 0; i < stock->size; i++) {
                stock->total_cents += stock->items[i].count * stock->items[i].cents;
                if (verbose && stock->items[i].count < 5) {
                    fprintf(log, "low stock: %s (%d left)\n", stock->items[i].name, stock->items[i].count);
                }
            }
        } else if (strcmp(action, "remove") == 0) {
            if (item == NULL || item->count < atoi(amount)) {
                fprintf(log, "%s:%d: not enough %s\n", path, line_number, name);
                stock->errors++;
                continue;
            }
            item->count -= atoi(amount);

            /* update the total */
            stock->total_cents = 0;
            for (int i = 0; i < stock->size; i++) {
                stock->total_cents += stock->items[i].count * stock->items[i].cents;
                if (verbose && stock->items[i].count < 5) {
                    fprintf(log, "low stock: %s (%d left)\n", stock->items[i].name, stock->items[i].count);
                }
            }
        }
    }
    fclose(input);
    return stock->errors;
}

int main(int argc, char **argv)
{
    static struct inventory stock;
    if (argc < 2 || import_stock(&stock, argv[1], stderr, 1) != 0)
        return EXIT_FAILURE;
    printf("%d items worth %ld cents\n", stock.size, stock.total_cents);
    return EXIT_SUCCESS;
}
