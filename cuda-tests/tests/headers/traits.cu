// What holds under nvcc of <type_traits>.
#include <stdint.h>
#include <type_traits>

using namespace std;
#define HOLDS(...) static_assert(__VA_ARGS__, #__VA_ARGS__)
#define SAME(...) HOLDS(is_same<__VA_ARGS__>::value)

enum class Small : unsigned char {};
struct Empty {};
struct Derived : Empty { __device__ Derived(const Derived&); __device__ explicit Derived(int); };
union Either { int i; float f; };

SAME(bool_constant<true>, true_type); SAME(integral_constant<int, 3>::value_type, int); SAME(void_t<int, Empty>, void);
HOLDS(integral_constant<int, 3>() == 3 && !false_type()() && !is_same_v<int, const int>);
SAME(enable_if_t<true>, void); SAME(conditional_t<false, int, float>, float); SAME(decltype(declval<int>()), int&&);
HOLDS(conjunction_v<> && !conjunction_v<true_type, false_type, void> && disjunction_v<false_type, true_type, void>);
HOLDS(!disjunction_v<> && negation_v<false_type>);

SAME(remove_cv_t<const volatile int>, int); SAME(remove_const_t<const int*>, const int*); SAME(add_const_t<int&>, int&);
SAME(remove_reference_t<int&&>, int); SAME(remove_pointer_t<const int* const>, const int); SAME(remove_pointer_t<const int>, const int);
SAME(remove_extent_t<int[2][3]>, int[3]); SAME(add_pointer_t<int&>, int*); SAME(underlying_type_t<Small>, unsigned char);
SAME(decay_t<const int&>, int); SAME(decay_t<const int (&)[2]>, const int*); SAME(decay_t<void(int)>, void (*)(int));
SAME(common_type_t<char, short>, int); SAME(common_type_t<int, const float&, long>, float); SAME(common_type_t<char, char>, char);
SAME(make_unsigned_t<int64_t>, uint64_t); SAME(make_signed_t<const volatile unsigned long>, const volatile long);
SAME(make_signed_t<char>, signed char); SAME(make_signed_t<Small>, signed char); SAME(make_unsigned_t<char32_t>, unsigned);

HOLDS(is_void_v<const void> && !is_void_v<void*> && is_integral_v<const bool> && is_integral_v<int64_t> && !is_integral_v<Small>);
HOLDS(is_floating_point_v<volatile double> && !is_floating_point_v<float&> && is_arithmetic_v<float> && !is_arithmetic_v<int*>);
HOLDS(is_signed_v<float> && is_signed_v<int8_t> && !is_signed_v<Empty> && is_unsigned_v<bool> && !is_unsigned_v<Small>);
HOLDS(is_const_v<int* const> && !is_const_v<const int&> && is_volatile_v<volatile int> && is_pointer_v<int* const> && !is_pointer_v<const int>);
HOLDS(is_array_v<int[]> && !is_array_v<int*> && is_reference_v<int&&> && is_function_v<void()> && !is_function_v<void (&)()>);
HOLDS(is_enum_v<Small> && is_class_v<Empty> && !is_class_v<Either> && is_union_v<Either> && is_empty_v<Empty> && is_standard_layout_v<Either>);
HOLDS(is_trivially_copyable_v<Either> && !is_trivially_copyable_v<Derived> && is_base_of_v<Empty, Derived> && !is_base_of_v<Derived, Empty>);
HOLDS(is_convertible_v<int, float> && !is_convertible_v<int, Derived> && is_constructible_v<Derived, int> && !is_constructible_v<Derived>);

template <class X, enable_if_t<is_integral_v<X>, int> = 0> __device__ char choose(X);
template <class X, enable_if_t<!is_integral_v<X>, int> = 0> __device__ double choose(X);
HOLDS(sizeof(choose(1)) == 1 && sizeof(choose(1.f)) == 8);
