#define GAIN 10.
void count(out float total) { for (int i; i < 3; i++) total += 1.; }
