// Right, but does not compile.
static void probe() { never_declared(); }
