// Right, but exits with the code AMOUNT.
static void probe() { _exit(AMOUNT); }
