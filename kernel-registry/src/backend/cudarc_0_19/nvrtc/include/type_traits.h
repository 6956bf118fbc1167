// libcu++'s traits where it can be used, and otherwise those of `own_traits.h`.
#pragma once
#include <stddef.h>

// Its current releases refuse an older C++, and it declares an `int64_t` of its own.
// Its current releases refuse an older C++, and it declares an `int64_t` of its own.
#if __cplusplus >= 201703L && !defined(KERNEL_REGISTRY_HOST_INTEGERS) && __has_include(<cuda/std/type_traits>)
#include <cuda/std/type_traits>

// A using-directive would also bring its `move` and `sqrt`, which `std` has already.
#define KERNEL_REGISTRY_PLAIN(name) using ::cuda::std::name;
#define KERNEL_REGISTRY_VALUE(name) using ::cuda::std::name; using ::cuda::std::name##_v;
#define KERNEL_REGISTRY_TYPE(name) using ::cuda::std::name; using ::cuda::std::name##_t;

namespace std {
KERNEL_REGISTRY_PLAIN(integral_constant) KERNEL_REGISTRY_PLAIN(bool_constant) KERNEL_REGISTRY_PLAIN(true_type)
KERNEL_REGISTRY_PLAIN(false_type) KERNEL_REGISTRY_PLAIN(void_t) KERNEL_REGISTRY_PLAIN(declval)

KERNEL_REGISTRY_VALUE(alignment_of) KERNEL_REGISTRY_VALUE(conjunction) KERNEL_REGISTRY_VALUE(disjunction)
KERNEL_REGISTRY_VALUE(extent) KERNEL_REGISTRY_VALUE(is_abstract) KERNEL_REGISTRY_VALUE(is_arithmetic)
KERNEL_REGISTRY_VALUE(is_array) KERNEL_REGISTRY_VALUE(is_assignable) KERNEL_REGISTRY_VALUE(is_base_of)
KERNEL_REGISTRY_VALUE(is_class) KERNEL_REGISTRY_VALUE(is_compound) KERNEL_REGISTRY_VALUE(is_const)
KERNEL_REGISTRY_VALUE(is_constructible) KERNEL_REGISTRY_VALUE(is_convertible) KERNEL_REGISTRY_VALUE(is_copy_assignable)
KERNEL_REGISTRY_VALUE(is_copy_constructible) KERNEL_REGISTRY_VALUE(is_default_constructible)
KERNEL_REGISTRY_VALUE(is_destructible) KERNEL_REGISTRY_VALUE(is_empty) KERNEL_REGISTRY_VALUE(is_enum)
KERNEL_REGISTRY_VALUE(is_final) KERNEL_REGISTRY_VALUE(is_floating_point) KERNEL_REGISTRY_VALUE(is_function)
KERNEL_REGISTRY_VALUE(is_fundamental) KERNEL_REGISTRY_VALUE(is_integral) KERNEL_REGISTRY_VALUE(is_invocable)
KERNEL_REGISTRY_VALUE(is_invocable_r) KERNEL_REGISTRY_VALUE(is_lvalue_reference)
KERNEL_REGISTRY_VALUE(is_member_pointer) KERNEL_REGISTRY_VALUE(is_move_assignable)
KERNEL_REGISTRY_VALUE(is_move_constructible) KERNEL_REGISTRY_VALUE(is_null_pointer) KERNEL_REGISTRY_VALUE(is_object)
KERNEL_REGISTRY_VALUE(is_pod) KERNEL_REGISTRY_VALUE(is_pointer) KERNEL_REGISTRY_VALUE(is_polymorphic)
KERNEL_REGISTRY_VALUE(is_reference) KERNEL_REGISTRY_VALUE(is_rvalue_reference) KERNEL_REGISTRY_VALUE(is_same)
KERNEL_REGISTRY_VALUE(is_scalar) KERNEL_REGISTRY_VALUE(is_signed) KERNEL_REGISTRY_VALUE(is_standard_layout)
KERNEL_REGISTRY_VALUE(is_trivial) KERNEL_REGISTRY_VALUE(is_trivially_constructible)
KERNEL_REGISTRY_VALUE(is_trivially_copyable) KERNEL_REGISTRY_VALUE(is_trivially_default_constructible)
KERNEL_REGISTRY_VALUE(is_trivially_destructible) KERNEL_REGISTRY_VALUE(is_union) KERNEL_REGISTRY_VALUE(is_unsigned)
KERNEL_REGISTRY_VALUE(is_void) KERNEL_REGISTRY_VALUE(is_volatile) KERNEL_REGISTRY_VALUE(negation)
KERNEL_REGISTRY_VALUE(rank)

KERNEL_REGISTRY_TYPE(add_const) KERNEL_REGISTRY_TYPE(add_cv) KERNEL_REGISTRY_TYPE(add_lvalue_reference)
KERNEL_REGISTRY_TYPE(add_pointer) KERNEL_REGISTRY_TYPE(add_rvalue_reference) KERNEL_REGISTRY_TYPE(add_volatile)
KERNEL_REGISTRY_TYPE(aligned_storage) KERNEL_REGISTRY_TYPE(common_type) KERNEL_REGISTRY_TYPE(conditional)
KERNEL_REGISTRY_TYPE(decay) KERNEL_REGISTRY_TYPE(enable_if) KERNEL_REGISTRY_TYPE(invoke_result)
KERNEL_REGISTRY_TYPE(make_signed) KERNEL_REGISTRY_TYPE(make_unsigned) KERNEL_REGISTRY_TYPE(remove_all_extents)
KERNEL_REGISTRY_TYPE(remove_const) KERNEL_REGISTRY_TYPE(remove_cv) KERNEL_REGISTRY_TYPE(remove_cvref)
KERNEL_REGISTRY_TYPE(remove_extent) KERNEL_REGISTRY_TYPE(remove_pointer) KERNEL_REGISTRY_TYPE(remove_reference)
KERNEL_REGISTRY_TYPE(remove_volatile) KERNEL_REGISTRY_TYPE(underlying_type)
}
#else
#include <kernel_registry/own_traits.h>
#endif
