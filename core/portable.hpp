// What a kernel needs in order to compile for the CPU and the GPU alike. On the CPU this pulls in no Kokkos
// header, which keeps the many kernel instantiations quick to build.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#include <Kokkos_Macros.hpp>
#define UNDERTOW_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define UNDERTOW_RARE KOKKOS_FORCEINLINE_FUNCTION  // a call would cost a GPU's threads their registers
#else
#define UNDERTOW_INLINE inline
/// For a path that few cells take: kept out of the inner loops.
#define UNDERTOW_RARE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define UNDERTOW_ROLLED _Pragma("unroll 1")
#else
#define UNDERTOW_ROLLED
#endif

/// Before a loop in which no pass touches what another writes.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define UNDERTOW_INDEPENDENT
#else
#define UNDERTOW_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace undertow {

template <class Body, int... I>
UNDERTOW_INLINE void unroll(Body const& body, std::integer_sequence<int, I...> /*indices*/) {
  (body(std::integral_constant<int, I>{}), ...);
}

/// Calls body(0) ... body(Count - 1) with constants that the body can use as template arguments.
template <int Count, class Body>
UNDERTOW_INLINE void unroll(Body const& body) {
  unroll(body, std::make_integer_sequence<int, Count>{});
}

template <class Integer>
UNDERTOW_INLINE constexpr Integer ceil_div(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
UNDERTOW_INLINE constexpr Integer round_up(Integer count, Integer step) {
  return ceil_div(count, step) * step;
}

/// Removes and returns the last digit of a number in mixed radix.
template <class Integer>
UNDERTOW_INLINE Integer take_digit(Integer& number, Integer radix) {
  Integer const digit = number % radix;
  number /= radix;
  return digit;
}

UNDERTOW_INLINE constexpr bool has_bit(unsigned bits, int index) { return (bits & 1U << index) != 0; }

UNDERTOW_INLINE int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// The address `count` pieces of `Bytes` further on. A GPU's compiler would take several instructions for it.
template <int Bytes, class T>
UNDERTOW_INLINE T* beyond(T* start, unsigned count) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(start) : "r"(count), "n"(Bytes));
  __builtin_assume(__isGlobal(start));
  return start;
#else
  return start + std::size_t{count} * (Bytes / sizeof(T));
#endif
}

/// Reads memory that the running kernel does not write, so that a GPU may move the load past stores.
template <class T>
UNDERTOW_INLINE T read_only(T const* address) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<sizeof(T) <= 4, std::conditional_t<sizeof(T) == 2, short, int>,
                                  std::conditional_t<sizeof(T) == 8, int2, int4>>;
  Word const word = __ldg(reinterpret_cast<Word const*>(address));
  T value;
  std::memcpy(&value, &word, sizeof(T));
  return value;
#else
  return *address;
#endif
}

/// Asks for memory that will soon be read. Any address will do.
UNDERTOW_INLINE void prefetch(void const* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
#else
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // or GCC drops the calls of functions that do nothing else
#endif
}

/// The same number, of which a GPU's compiler then knows nothing. What follows from it is neither computed ahead of
/// a loop nor, if it is an index, kept in registers.
UNDERTOW_INLINE int opaque(int number) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(number));
#endif
  return number;
}

template <class T>
UNDERTOW_INLINE void trade(T& one, T& other) {
  T const kept = one;
  one = other;
  other = kept;
}

/// Tells the compiler what it cannot see through Kokkos: where scratch lies, and that a team is a whole block.
UNDERTOW_INLINE void assume_team_scratch([[maybe_unused]] void const* scratch) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(scratch));
  __builtin_assume(blockDim.z == 1);
#endif
}

}  // namespace undertow
