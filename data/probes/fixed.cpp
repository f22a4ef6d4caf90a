// Right, but does AMOUNT million steps of arithmetic, so any change in its time is the judge's.
static void probe() {
    static unsigned table[1 << 16];
    unsigned state = 1;
    for (long long step = 0; step < AMOUNT * 1e6; step++) state = (table[state >> 16] += state) * 1664525 + 1013904223;
    volatile unsigned sink = state;
    (void)sink;
}
