// A formula's conditional expression, and its test of whether a branch is needed. Vector code, whose lanes may differ,
// defines its own.
#pragma once

#ifndef CHOOSE
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#define ANY(condition) (condition)
#endif
