class Parcel {
    static int rounds = 37;
    public int width, height, depth;
    public String sender, receiver;

    int getWidth() { return width; }
    int getHeight() { return height; }
    int getDepth() { return depth; }
    String getSender() { return sender; }
    String getReceiver() { return receiver; }
    void setWidth(int width) { this.width = width; }
    void setHeight(int height) { this.height = height; }
}
