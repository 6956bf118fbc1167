// Every type called Case… must be known, and as nvcc has it.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cuda_fp16.h>
#include <type_traits>

// Constants.
constexpr int N = 5;
constexpr int direct(3);
constexpr auto braced{4};
static const unsigned short narrow = 65536 + 2;
static inline __host__ __device__ constexpr int round_up(int n, int to = 4) { return (n + to - 1) / to * to; }
constexpr int log2_of(unsigned n) { return n <= 1 ? 0 : 1 + log2_of(n >> 1); }
template <class T> constexpr T smaller(T a, T b) { return a < b ? a : b; }
template <class T> constexpr int lanes() { return 16 / sizeof(T); }
template <int Bits> constexpr int bytes = Bits / 8;
enum class Axis : uint8_t { X, Y, Z, Count };
struct CaseConstants { char a[direct], b[braced], c[narrow], d[log2_of(256)], e[bytes<24>]; };
struct CaseDefaultArgument { char a[round_up(N)], b[round_up(N, 3)]; };
struct CaseFunctionTemplates { char a[smaller(N, 3)], b[lanes<short>()], c[smaller<char>(258, 7)]; };
struct CaseCasts { char a[int(Axis::Count)], b[(size_t)Axis::Z], c[static_cast<unsigned>(Axis::Y)]; };
struct CaseMinMax { char a[std::max(N, 2)], b[std::min<int>(N, 2)]; };
struct Pair { char first; double second; short rest[3]; };
struct CaseMembers { char a[sizeof(Pair::rest)], b[offsetof(Pair, rest)]; decltype(Pair::first) c; };
struct CaseReference { char a[sizeof(short&)]; const Pair& pair; };

// Scopes.
namespace geometry { constexpr int N = 2; struct Point { float at[N]; }; inline namespace v2 { using Id = short; } }
namespace geo = geometry;
namespace geometry::detail { struct Edge { Point ends[N]; char outer[::N]; Id id; }; }
using CaseAlias = geo::detail::Edge;
struct CaseOwnConstant { static constexpr int N = 7; char a[N]; };
struct CaseInheritedConstant : CaseOwnConstant { char b[N]; };
typedef struct { enum { N = 9 }; char a[N]; } CaseUnnamedOne;
typedef struct { char a[N]; } CaseUnnamedTwo;
struct Outer { struct Inner; using Unit = short; };
struct Inner { char c; };
struct Outer::Inner { Unit units[3]; };
struct CaseOutOfLine { Outer::Inner a; Inner b; };
struct Config { static constexpr int kRows = 2; static const int kColumns; using Cell = short; };
constexpr int Config::kRows;
const int Config::kColumns = 3;
struct CaseDefinedOutside { Config::Cell cells[Config::kRows][Config::kColumns]; };
struct CaseMemberHides { char direct; char a[sizeof(direct)]; };
namespace standard { using namespace std; using Samples = array<int16_t, 3>; }
using CaseUsingStd = standard::Samples;

// Members that take no room.
class CaseMethods final {
  public:
    CaseMethods() noexcept : a_{1}, b_(2) {}
    CaseMethods(const CaseMethods&) = default;
    CaseMethods& operator=(const CaseMethods&) = delete;
    __device__ float operator()(int i) const { return a_ > i; }
    __device__ float& operator[](int i);
    explicit operator bool() const { return true; }
    [[nodiscard]] auto size() const -> int { return 1; }
    static CaseMethods make(Pair p = {1, 2}) { return {}; }
    template <class T, int M = (2 > 1)> void set(T) {}
    Pair (pair)() const;
    friend struct Pair;
    static_assert(N > 1, "");
  protected:
    mutable char a_;
    int b_ = N < 3, c_ = 2;
    float (*callback_)(float, int) = nullptr;
};

// Bases.
struct Padded { int i; char c; };
struct Constructed { Constructed() {} int i; char c; };
struct Referring { int& i; char c; };
struct Assigned { Assigned& operator=(const Assigned&); int i; char c; };
struct Empty {};
struct CasePodTail : Padded { char d; };
struct CaseReusedTail : Constructed { char d; };
struct CaseReferenceTail : Referring { char d; };
struct CaseAssignedTail : Assigned { char d; };
struct CaseEmptyBase : Empty { int i; };
struct CaseEmptyMember { Empty e; int i; };
struct CaseEmptyTwice : Empty { Empty e; int i; };
template <class Derived> struct Mixin { __device__ void run() {} };
struct CaseCurious : Mixin<CaseCurious> { short s; };
struct CaseVirtual { __device__ virtual float area() const = 0; virtual ~CaseVirtual() {} char c; };
struct CaseOverride : CaseVirtual { __device__ float area() const override { return 0; } short s; };
struct CaseVirtualOverPlain : Padded { virtual void f(); char d; };
struct CaseVirtualSecond : Padded, CaseVirtual { char d; };

// Templates.
template <class T, int Size = 16 / sizeof(T)> struct alignas(sizeof(T) * Size) Packet { T lanes[Size]; };
template <class T> struct Traits { using Sum = T; };
template <> struct Traits<char> { using Sum = long; };
template <class T> struct Summed { typename Traits<T>::Sum sum; };
template <class T> using Quad = Packet<T, 4>;
template <int Depth> struct Tower { Tower<Depth - 1> below; char c; };
template <> struct Tower<0> { short s; };
template <class T> struct Kind { char c; };
template <> struct Kind<int&> { long l; };
template <class T, int M> struct Partial { T a[M]; };
template <class T> struct Partial<T, 1> { T a; long extra; };
template <class T> struct Partial<T*, 2> { T pointee; };
using CaseDefaultedParameter = Packet<short>;
struct CaseSpecialised { Summed<char> a; Summed<short> b; };
using CaseAliasTemplate = Quad<geometry::Id>;
using CaseRecursive = Tower<3>;
using CaseShift = Packet<char, (8 >> 1)>;
using CasePointerIsNoReference = Kind<int*>;
using CasePartialUnused = Partial<short, 3>;
using CasePartialByValue = Partial<short, 1>;
using CasePartialByPointer = Partial<short*, 2>;
template <class T, int N> struct Sized { static constexpr int direct = 1; };
template <class T> struct Dependent : Sized<T, 9> { char a[direct]; };
struct CaseBaseParameterIsHidden : Sized<int, 9> { char a[N]; };
using CaseDependentBase = Dependent<int>;
template <> struct Traits<short*> { using T = long; };
using CaseMemberNamedAsParameter = Traits<short*>::T;
struct CaseVectorBase : float3 { char c; };
using CaseConditional = std::conditional_t<(N > 3), short, double>;
using CaseConditionalMember = typename std::conditional<std::is_same<Pair, Padded>::value, short, double>::type;
template <class T, std::enable_if_t<(sizeof(T) > 1), int> = 0> struct Constrained { T value; };
using CaseConstrained = Constrained<short>;
using CaseSame = std::conditional_t<std::is_same_v<uint8_t, unsigned char>, short, double>;

// Attributes.
struct __align__(8) CaseAlignMacro { char c; };
struct [[gnu::packed]] CaseBracketed { char c; int i; };
struct __attribute__((packed)) CasePackedHalf { char c; __half h; char d; int i; };
struct CaseAlignasAfterName { char c; char d alignas(8); };
struct alignas(2) alignas(Pair) CaseStrictest { char c; };
