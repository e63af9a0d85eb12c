// What a kernel needs in order to compile for the CPU and the GPU alike. On the CPU this pulls in no Kokkos
// header, which keeps the many kernel instantiations quick to build.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#include <cuda_pipeline_primitives.h>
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

/// Reads memory that the running kernel does not write, so that a GPU may move the load past stores.
template <class T>
UNDERTOW_INLINE T read_only(T const* address) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<sizeof(T) == 4, int, std::conditional_t<sizeof(T) == 8, int2, int4>>;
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
#endif
}

/// True if the condition holds for this thread, or for one that runs in lockstep with it.
UNDERTOW_INLINE bool any_in_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(__activemask(), condition) != 0;
#else
  return condition;
#endif
}

/// Starts a copy into the calling thread's part of team scratch. It has arrived after await_fetches().
template <class T>
UNDERTOW_INLINE void fetch_to_scratch(T* scratch, T const* source) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(scratch, source, sizeof(T));
#else
  *scratch = *source;
#endif
}

UNDERTOW_INLINE void await_fetches() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

/// Tells the compiler what it cannot see through Kokkos: where scratch lies, and that a team is a whole block.
UNDERTOW_INLINE void assume_team_scratch([[maybe_unused]] void const* scratch) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(scratch));
  __builtin_assume(blockDim.z == 1);
#endif
}

}  // namespace undertow
