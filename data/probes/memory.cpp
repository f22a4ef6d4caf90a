// Right, but takes AMOUNT MiB of memory, touching each before it asks for the next.
static void probe() {
    for (int taken = 0; taken < AMOUNT; taken++) {
        volatile char* block = (char*)malloc(1 << 20);
        if (!block) abort();
        for (int at = 0; at < 1 << 20; at += 4096) block[at] = 1;
    }
}
