#pragma once

/// Marks what the shared library exports. Everything else is hidden.
#define WEFT_API __attribute__((visibility("default")))

/// The inline namespace of the C++ interface. It changes with the layout of any public type, so a
/// binary built against other headers fails to load instead of misreading its options.
#define WEFT_ABI v2
