#include <stdio.h>
int main(int count, char **arguments) { puts(arguments[1]); }
