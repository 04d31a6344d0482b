/* Stands for a library's header, which lies outside the workspace of the random programs. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
static inline int *kit_new(int value) { int *p = (int *)malloc(sizeof *p); *p = value; return p; }
static inline void kit_drop(int **p) { printf("drop%d ", *p ? **p : -1); free(*p); }
#define kit_autofree __attribute__((cleanup(kit_drop)))
#define kit_autoptr(T) kit_autofree T *
typedef unsigned char kit_key[6];
static inline void kit_fill(kit_key key, int v) { for (int i = 0; i < 6; i++) key[i] = (unsigned char)(v + i); }
static inline int kit_last(const kit_key key) { return key[5]; }
#define kit_trace(...) ((void)0)
#define kit_max(a, b) ((a) > (b) ? (a) : (b))
#define kit_check(c, result) do { if (!(c)) return (result); } while (0)
#define kit_begin(v) do { int kit_saved = (v);
#define kit_end() printf("end%d ", kit_saved); } while (0)
#define kit_clear(v) ((v) = 0)
#define kit_join(a, b) a##b
#define kit_hold(name, v) kit_autofree int *kit_join(held_, name) = kit_new(v)
#define kit_origin {0, 0}
