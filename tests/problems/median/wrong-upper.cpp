// Wrong: of two middle values it takes the upper one.
#include <algorithm>
#include <cstdio>

double x[100000];

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%lf", x + i);
    std::sort(x, x + n);
    printf("%.7f\n", x[n / 2]);
}
