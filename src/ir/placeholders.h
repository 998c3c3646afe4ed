// A type that cannot be null has no zero, yet a parameter of that type may need an argument on a path where
// it is never read. Body::constant then gives a *placeholder*: a ref.null with the type that cannot be null.
#pragma once

#include "ir/body.h"

namespace reloop::ir {

// Turns the placeholders into nulls. Each parameter that one can reach becomes nullable, and whatever reads
// such a parameter, other than an edge, reads it through a ref.as_non_null. Returns whether the body changed.
// Linear time.
bool replace_placeholders(Body& body);

}  // namespace reloop::ir
