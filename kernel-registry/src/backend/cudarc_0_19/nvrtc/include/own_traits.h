// The common part of <type_traits>, for where libcu++ cannot be used. The names of parameters and helpers are reserved
// ones, since a source's macros come first.
#pragma once

namespace std {
template <class _Type, _Type _Value> struct integral_constant {
    typedef _Type value_type;
    typedef integral_constant type;
    static constexpr _Type value = _Value;
    __device__ constexpr operator _Type() const noexcept { return _Value; }
    __device__ constexpr _Type operator()() const noexcept { return _Value; }
};
template <bool _Value> using bool_constant = integral_constant<bool, _Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class _Type> struct __result { typedef _Type type; };
template <class...> struct __nothing : __result<void> {};
template <class... _Types> using void_t = typename __nothing<_Types...>::type;
template <class _Type> __device__ _Type&& declval() noexcept;

template <bool, class = void> struct enable_if {};
template <class _Type> struct enable_if<true, _Type> : __result<_Type> {};
template <bool _If, class _Type = void> using enable_if_t = typename enable_if<_If, _Type>::type;

template <bool, class _Then, class> struct conditional : __result<_Then> {};
template <class _Then, class _Else> struct conditional<false, _Then, _Else> : __result<_Else> {};
template <bool _If, class _Then, class _Else> using conditional_t = typename conditional<_If, _Then, _Else>::type;

// Each trait gets its `_t` or its `_v`.
#define KERNEL_REGISTRY_TYPE(name, ...) \
    template <class _X> struct name : __VA_ARGS__ {}; \
    template <class _X> using name##_t = typename name<_X>::type;
#if __cplusplus >= 201402L
#define KERNEL_REGISTRY_VALUE(name) template <class... _Types> constexpr auto name##_v = name<_Types...>::value;
#else
#define KERNEL_REGISTRY_VALUE(name)
#endif
#define KERNEL_REGISTRY_IS(name, ...) \
    template <class _X> struct name : bool_constant<(__VA_ARGS__)> {}; \
    KERNEL_REGISTRY_VALUE(name)

template <class, class> struct is_same : false_type {};
template <class _X> struct is_same<_X, _X> : true_type {};
KERNEL_REGISTRY_VALUE(is_same)

template <class...> struct conjunction : true_type {};
template <class _X> struct conjunction<_X> : _X {};
template <class _X, class... _Rest> struct conjunction<_X, _Rest...> : conditional_t<bool(_X::value), conjunction<_Rest...>, _X> {};
template <class...> struct disjunction : false_type {};
template <class _X> struct disjunction<_X> : _X {};
template <class _X, class... _Rest> struct disjunction<_X, _Rest...> : conditional_t<bool(_X::value), _X, disjunction<_Rest...>> {};
KERNEL_REGISTRY_VALUE(conjunction)
KERNEL_REGISTRY_VALUE(disjunction)
KERNEL_REGISTRY_IS(negation, !_X::value)

KERNEL_REGISTRY_TYPE(remove_const, __result<_X>)
template <class _X> struct remove_const<const _X> : __result<_X> {};
KERNEL_REGISTRY_TYPE(remove_volatile, __result<_X>)
template <class _X> struct remove_volatile<volatile _X> : __result<_X> {};
KERNEL_REGISTRY_TYPE(remove_reference, __result<_X>)
template <class _X> struct remove_reference<_X&> : __result<_X> {};
template <class _X> struct remove_reference<_X&&> : __result<_X> {};
KERNEL_REGISTRY_TYPE(remove_extent, __result<_X>)
template <class _X> struct remove_extent<_X[]> : __result<_X> {};
template <class _X, size_t _Length> struct remove_extent<_X[_Length]> : __result<_X> {};
KERNEL_REGISTRY_TYPE(remove_cv, remove_const<remove_volatile_t<_X>>)
KERNEL_REGISTRY_TYPE(remove_cvref, remove_cv<remove_reference_t<_X>>)
KERNEL_REGISTRY_TYPE(add_const, __result<const _X>)
KERNEL_REGISTRY_TYPE(add_pointer, __result<remove_reference_t<_X>*>)

template <class _Otherwise, class> struct __pointee : __result<_Otherwise> {};
template <class _Otherwise, class _X> struct __pointee<_Otherwise, _X*> : __result<_X> {};
KERNEL_REGISTRY_TYPE(remove_pointer, __pointee<_X, remove_cv_t<_X>>)

template <class _X, class... _Types> using __is_one_of = disjunction<is_same<remove_cv_t<_X>, _Types>...>;
KERNEL_REGISTRY_IS(is_void, __is_one_of<_X, void>::value)
KERNEL_REGISTRY_IS(is_floating_point, __is_one_of<_X, float, double, long double>::value)
KERNEL_REGISTRY_IS(is_integral, __is_one_of<_X, bool, char, wchar_t, char16_t, char32_t, signed char, unsigned char,
    short, unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long>::value)
KERNEL_REGISTRY_IS(is_arithmetic, is_integral<_X>::value || is_floating_point<_X>::value)
KERNEL_REGISTRY_IS(is_const, !is_same<_X, remove_const_t<_X>>::value)
KERNEL_REGISTRY_IS(is_volatile, !is_same<_X, remove_volatile_t<_X>>::value)
KERNEL_REGISTRY_IS(is_pointer, !is_same<_X, remove_pointer_t<_X>>::value)
KERNEL_REGISTRY_IS(is_array, !is_same<_X, remove_extent_t<_X>>::value)
KERNEL_REGISTRY_IS(is_reference, !is_same<_X, remove_reference_t<_X>>::value)
// `const` has no effect on a function or a reference alone.
KERNEL_REGISTRY_IS(is_function, !is_const<const _X>::value && !is_reference<_X>::value)
KERNEL_REGISTRY_IS(is_enum, __is_enum(_X))
KERNEL_REGISTRY_IS(is_class, __is_class(_X))
KERNEL_REGISTRY_IS(is_union, __is_union(_X))
KERNEL_REGISTRY_IS(is_empty, __is_empty(_X))
KERNEL_REGISTRY_IS(is_standard_layout, __is_standard_layout(_X))
KERNEL_REGISTRY_IS(is_trivially_copyable, __is_trivially_copyable(_X))

template <class _X> struct __has_sign : bool_constant<(_X(-1) < _X(1))> {};
KERNEL_REGISTRY_IS(is_signed, conjunction<is_arithmetic<_X>, __has_sign<_X>>::value)
KERNEL_REGISTRY_IS(is_unsigned, is_arithmetic<_X>::value && !is_signed<_X>::value)

template <class _Base, class _X> struct is_base_of : bool_constant<__is_base_of(_Base, _X)> {};
template <class _From, class _To> struct is_convertible : bool_constant<__is_convertible_to(_From, _To)> {};
template <class _X, class... _Types> struct is_constructible : bool_constant<__is_constructible(_X, _Types...)> {};
KERNEL_REGISTRY_VALUE(is_base_of)
KERNEL_REGISTRY_VALUE(is_convertible)
KERNEL_REGISTRY_VALUE(is_constructible)

template <class _X, bool = __is_enum(_X)> struct __underlying {};
template <class _X> struct __underlying<_X, true> : __result<__underlying_type(_X)> {};
KERNEL_REGISTRY_TYPE(underlying_type, __underlying<_X>)

template <class _X> using __decayed = conditional<is_array<_X>::value || is_function<_X>::value, remove_extent_t<_X>*, remove_cv_t<_X>>;
KERNEL_REGISTRY_TYPE(decay, __decayed<remove_reference_t<_X>>)

template <class...> struct common_type {};
template <class _X> struct common_type<_X> : decay<_X> {};
template <class _X, class _Y, class... _Rest>
struct common_type<_X, _Y, _Rest...> : common_type<decltype(false ? declval<decay_t<_X>>() : declval<decay_t<_Y>>()), _Rest...> {};
template <class... _Types> using common_type_t = typename common_type<_Types...>::type;

// An enum or a character type goes by its size.
template <class _X> struct __signs : __signs<conditional_t<sizeof(_X) == 1, signed char, conditional_t<sizeof(_X) == 2, short,
    conditional_t<sizeof(_X) == 4, int, ptrdiff_t>>>> {};
#define KERNEL_REGISTRY_SIGNS(type) \
    template <> struct __signs<signed type> { typedef signed type __with; typedef unsigned type __without; }; \
    template <> struct __signs<unsigned type> : __signs<signed type> {};
KERNEL_REGISTRY_SIGNS(char) KERNEL_REGISTRY_SIGNS(short) KERNEL_REGISTRY_SIGNS(int)
KERNEL_REGISTRY_SIGNS(long) KERNEL_REGISTRY_SIGNS(long long)

// `_To` with the qualifiers of the integer or enum `_X`.
template <class _X, class _To, class _Const = conditional_t<is_const<_X>::value, const _To, _To>>
using __like = enable_if<is_integral<_X>::value || __is_enum(_X), conditional_t<is_volatile<_X>::value, volatile _Const, _Const>>;
KERNEL_REGISTRY_TYPE(make_signed, __like<_X, typename __signs<remove_cv_t<_X>>::__with>)
KERNEL_REGISTRY_TYPE(make_unsigned, __like<_X, typename __signs<remove_cv_t<_X>>::__without>)
}
