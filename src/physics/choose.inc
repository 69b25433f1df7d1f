// A formula's conditional expression. Vector code, whose lanes may choose differently, defines its own.
#pragma once

#ifndef CHOOSE
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#endif
