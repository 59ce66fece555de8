// glslang reads some HLSL as if it were GLSL, and folds constants as it goes, so its finished tree is too
// late to mend. The linker therefore sends its parser's calls here (hooks.cpp), to be built as HLSL means
// them.
#ifndef WEFT_SHADER_WORKER_HLSL_MEND_H
#define WEFT_SHADER_WORKER_HLSL_MEND_H

#define ENABLE_HLSL
#include <functional>
#include <glslang/HLSL/hlslParseHelper.h>
#include <glslang/HLSL/hlslScanContext.h>
#include <vector>

namespace mend {

using namespace glslang;

using Node = TIntermTyped *;
using Nodes = std::vector<Node>;

// tree.cpp: builds one expression, with glslang's own meanings. What fails is reported, and stands as a zero.
class Tree {
public:
  Tree(HlslParseContext &parser, const TSourceLoc &place) : parser(parser), place(place) {
  }

  // The value as a node that may be used many times, and is worked out once.
  Node hold(Node value);
  Nodes hold(Nodes values);

  // Lets a target be both read and written, with its indexes worked out once.
  void hold_indexes(Node target);

  // Has this done before the result.
  void first(Node step);

  // The result, after all that has been held or done for it.
  Node finish(Node result);

  Node variable(const TType &type);
  Node number(int value);
  Node binary(TOperator op, Node left, Node right);
  Node assign(Node target, Node value);
  Node index(Node whole, int at);
  Node construct(const TType &type, const Nodes &parts);
  Node convert(TBasicType to, Node value);
  Node call(const TString &name, const Nodes &arguments);
  Node refuse(const char *construct, const char *remedy);

  // Gives a function these arguments, and returns them as the one node that glslang wants.
  Node pass(TFunction *function, const Nodes &arguments);

  // A matrix whose rows are `work` of the operands' rows. A scalar operand serves for every row.
  Node by_rows(const Nodes &operands, const std::function<Node(const Nodes &)> &work);

  HlslParseContext &parser;
  const TSourceLoc place;

private:
  Node call(TFunction *function, const Nodes &arguments);

  TIntermAggregate *steps = nullptr;
};

// A scalar, a vector or a matrix.
bool is_number_type(const TType &type);
bool is_number(Node node);

// It has 16 bits.
bool is_narrow(Node node);

// An element of a storage image, or a part of one.
bool is_texel(Node node);

bool has_matrix(const Nodes &nodes);

// tokens.cpp: what kind of token this is to be.
struct Preceding {
  EHlslTokenClass last, before_last;
};
EHlslTokenClass reclass(const HlslToken &token, Preceding preceding, bool has_16_bits);

// Each of these gives null for what glslang gets right by itself.

// operators.cpp
Node binary(Tree &tree, TOperator op, Node left, Node right);
Node assignment(Tree &tree, TOperator op, Node target, Node value);

// conditions.cpp
Node logical(Tree &tree, TOperator op, Node left, Node right);
Node conditional(Tree &tree, Node plain);

// intrinsics.cpp
Node call(Tree &tree, const TString &name, const Nodes &arguments);

// memory.cpp
Node memory_call(Tree &tree, const TString &name, const Nodes &arguments);

// parameters.cpp
Node users_call(Tree &tree, const TVector<const TFunction *> &overloads, const TString &name,
                const Nodes &arguments);

// shapes.cpp
Node cast(Tree &tree, const TType &type, const Nodes &arguments);
Node initializer(Tree &tree, const TType &type, Node value);

} // namespace mend

#endif
