// Every type called Case… must be known, and as clang has it.

enum { LANES = 3, ROWS = LANES * 2, MASK = ~0u >> 29, LETTER = 'c' - 'a' };
constant int table[] = {1, 2, 3, 4, 5};
constant char greeting[] = "hi\n";
typedef struct { float3 at; short id[5]; } Inner;
constant Inner sample = {{0, 0, 0}, {0}};

typedef struct { char a[ROWS][MASK], b[LETTER]; } CaseEnumBounds;
typedef struct { char a[sizeof table / sizeof table[0]]; } CaseSizeofWithoutParentheses;
typedef struct { char a[sizeof(table) / sizeof(*table)], b[sizeof(greeting)], c[sizeof("four")]; } CaseSizeofValues;
typedef struct { char a[sizeof(sample.id)], b[sizeof(((Inner*)0)->id[0])]; } CaseSizeofMembers;
typedef struct { char a[__builtin_offsetof(Inner, id)]; } CaseOffsetof;
typedef struct { char a[(uchar)257], b[-1 < 0u ? 1 : 2], c[sizeof(int[3])], d[sizeof(global int*)]; } CaseConversions;
typedef struct { char a[vec_step(float3)], b[vec_step(int)]; } CaseVecStep;
typedef struct Node { global struct Node* next; char c; } CaseLinked;
typedef struct Later CaseDefinedLater;
struct Later { long a; char b; };
typedef struct { struct Nested { short s; } first; struct Nested second; struct NoMember { long l; }; } CaseNestedTags;
typedef struct { enum { INSIDE = 7 } e; char a[INSIDE]; } CaseNestedEnum;
typedef struct { int count; float items[]; } CaseFlexible;
typedef struct { char c; int none[0]; } CaseZeroLength;
typedef struct { char c; global float (*rows)[4]; global float* pointers[4]; } CasePointersAndArrays;
typedef struct { char c; } __attribute__((aligned)) CaseDefaultAlignment;
typedef struct { char c; int i __attribute__((__aligned__(2 * sizeof(long)))), j; } CaseOneDeclaratorAligned;
typedef struct { char c; _Alignas(8) char d, e; } CaseAlignas;
typedef struct { char c; int i; } CaseTypedefCannotPack __attribute__((packed));
typedef __attribute__((packed)) struct { char c; int i; } CasePackedTooEarly;
typedef struct { char c; __attribute__((aligned(16))) struct { char d; }; } CaseAlignedAnonymous;
typedef struct { char c; global int* __attribute__((aligned(16))) p; } CaseAlignedPointer;
typedef struct { char c; __typeof__(short[3]) copy; } CaseTypeof;
typedef float CaseExtVector __attribute__((ext_vector_type(3)));
typedef short CaseVectorSize __attribute__((vector_size(16)));
typedef struct { char c; } CaseFirstName, *PointerName, ArrayName[3];
typedef struct { ArrayName a; PointerName p; } CaseSeveralNames;
struct { char c; int i; } typedef CaseTypedefLast;
typedef int ok_or_not[sizeof(Inner) == 32 ? 1 : -1];
typedef struct { ok_or_not a; ; } CaseStraySemicolon;
_Pragma("pack(push, 1)") typedef struct { char c; struct { char d; int i; } inner; } CasePragma; _Pragma("pack(pop)")
