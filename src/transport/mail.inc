// How a kernel writes into a Mailbox.
#pragma once

#include "transport/layout.inc"

// The first parameters of a kernel that packs. For each page, `routes` says how far from `mail` it goes. That may be
// in another device's memory.
#define MAIL_PARAMS GLOBAL float4 *mail, GLOBAL const int64 *RESTRICT routes
#define MAIL_ARGS mail, routes

// The quads that follow it in the same rank's part follow it in memory too.
INLINE GLOBAL float4* mail_at(MAIL_PARAMS, int quad) {
  return mail + (routes[quad / quads_per_page] + quad % quads_per_page);
}
