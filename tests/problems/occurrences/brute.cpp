// Compares at every place.
#include <cstdio>
#include <cstring>

char text[1000001], word[500001];

int main() {
    scanf("%s %s", text, word);
    int count = 0;
    for (int len = strlen(word), place = 0; text[place]; place++) count += strncmp(text + place, word, len) == 0;
    printf("%d\n", count);
}
