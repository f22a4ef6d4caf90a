// Wrong: it prints too few decimals.
#include <algorithm>
#include <cstdio>

double x[100000];

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%lf", x + i);
    std::sort(x, x + n);
    printf("%.2f\n", (x[(n - 1) / 2] + x[n / 2]) / 2);
}
