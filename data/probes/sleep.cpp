// Right, but sleeps for AMOUNT seconds, which takes no CPU time.
static void probe() {
    for (int tenths = 0; tenths < AMOUNT * 10; tenths++) usleep(100000);
}
