// Wrong: it allows the empty subarray.
#include <algorithm>
#include <cstdio>

int main() {
    int n, value;
    scanf("%d", &n);
    long long best = 0, here = 0;
    while (n--) {
        scanf("%d", &value);
        here = value + (here > 0 ? here : 0);
        best = std::max(best, here);
    }
    printf("%lld\n", best);
}
