// What the host and the kernels agree on about mail.
#pragma once

// Mail is counted in quads, which are float4s. Each rank's part of a mailbox is a whole number of pages.
enum { quads_per_page = 64 };
