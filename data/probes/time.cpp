// Right, but works until its own CPU clock shows AMOUNT seconds.
static void probe() {
    // Some judges count no time in the kernel, so the clock is read only now and then.
    for (volatile unsigned sink = 0; clock() < AMOUNT * CLOCKS_PER_SEC;)
        for (int step = 0; step < 200000; step++) sink = sink + step;
}
