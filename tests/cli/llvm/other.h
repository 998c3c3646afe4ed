// Each function is defined twice: in language.c, and in other.c, which LLVM compiles.
struct Record {
  char tag;
  long long numbers[3];
};

signed char our_narrow(signed char a, unsigned short b, _Bool c),
    their_narrow(signed char a, unsigned short b, _Bool c);
__int128 our_wide(int a, __int128 b), their_wide(int a, __int128 b);
struct Record our_record(struct Record r), their_record(struct Record r);
double our_sum(const char* kinds, ...), their_sum(const char* kinds, ...);

void call_back(void);
int low_bits(void* address);
