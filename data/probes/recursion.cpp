// Right, but recurses until it has used AMOUNT MiB of stack.
__attribute__((noinline)) static int descend(int depth) {
    volatile char frame[1024];
    frame[0] = frame[sizeof frame - 1] = 1;
    return depth ? descend(depth - 1) + frame[depth % 2 * (sizeof frame - 1)] : 0;
}

static void probe() {
    if (!descend(AMOUNT * 1024)) abort();
}
