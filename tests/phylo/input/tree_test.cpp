#include "apps/phylo/input/tree.hpp"

#include "refusal.hpp"

namespace weft::phylo {
namespace {

tree tree_of(const std::string& text) { return parse_tree({"t.nwk", text}); }

std::vector<std::string> names_of(const tree& source) {
  std::vector<std::string> names;
  names.reserve(source.nodes.size());
  for (const parsed_node& node : source.nodes) names.push_back(node.name);
  return names;
}

TEST(Tree, SpellingsOfOneTree) {
  for (const char* text : {
           "((A:1,B:2):3,C:0);",
           " ( ( A : 1e0 ,\n\tB : +2. ) : .3E1 , C : -0.0 ) ; (X,Y);",
           "[&R] ((A[a;'[b]]:[c]1,'B':2)[d]99/1[e]:3[f],C:1e-999)'the root':-4;",
           ("#nexus\nbegin notes; text='end; begin trees;' it's; end;\n"
            "BEGIN TREES; Translate 1 A, 2 'B', C C,; tree * 'a = b' [p=1] = [&U] ((1:1,2:2)1:3,C:0); tree "
            "x"),
           "[first] #NEXUS begin trees; endblock; begin trees;; tree t=((A:1,B:2):3,C:0); end;",
       }) {
    SCOPED_TRACE(text);
    const tree read = tree_of(text);
    EXPECT_EQ(names_of(read), (std::vector<std::string>{"A", "B", "", "C", ""}));
    EXPECT_EQ(read.parents, (parent_list{2, 2, 4, 4, -1}));
    EXPECT_EQ(branch_lengths(read), (std::vector<double>{1, 2, 3, 0}));
  }
}

TEST(Tree, AnyNumberOfChildren) {
  EXPECT_EQ(tree_of("A;").parents, parent_list{-1});
  EXPECT_EQ(tree_of("(((A)),B,(C,D,E));").parents, (parent_list{1, 2, 8, 8, 7, 7, 7, 8, -1}));
  EXPECT_EQ(branch_lengths(tree_of("(A,(B:2));"), 0.5), (std::vector<double>{0.5, 2, 0.5}));
}

TEST(Tree, WrittenTreesReadBack) {
  const tree first = tree_of("((('it''s':0.1,'a b':100,'(x:[y]);,':1e-8):1):2,c_d:0.3,(O'Neil:1,é:1):1);");
  EXPECT_EQ(first.nodes[0].name, "it's");
  const tree second = tree_of(to_newick(first, branch_lengths(first)));
  EXPECT_EQ(names_of(second), names_of(first));
  EXPECT_EQ(second.parents, first.parents);
  EXPECT_EQ(branch_lengths(second), branch_lengths(first));
}

TEST(Tree, AnyDepth) {
  constexpr std::size_t depth = 100'000;
  std::string text = std::string(depth, '(') + "A";
  for (std::size_t k = 0; k < depth; ++k) text += ":1.0000000000000000)";
  text += ';';
  const tree deep = tree_of(text);
  EXPECT_TRUE(to_newick(deep, branch_lengths(deep)) == text);
}

TEST(Tree, Refusals) {
  expect_refusals([](const std::string& text) { branch_lengths(tree_of(text)); }, "t.nwk",
                  {{"(A:1,\nB:1)\n", {"syntax", "line 2", "';'"}},
                   {"((A:1,B:1);", {"syntax"}},
                   {"(A:1,B:1));", {"syntax"}},
                   {"(A:1,,B:1);", {"syntax"}},
                   {"();", {"syntax"}},
                   {"A:1,B:1;", {"syntax"}},
                   {"(A a:1,B:1);", {"syntax", "quotes"}},
                   {"(A:1,\n\nB:1x);", {"syntax", "line 3", "1x"}},
                   {"(A:nan,B:1);", {"syntax"}},
                   {"(A:1e999,B:1);", {"syntax"}},
                   {"(A:,B:1);", {"syntax"}},
                   {"(A:1,'B:1);", {"syntax", "quote"}},
                   {"(A:1,B:1[a[b]);", {"syntax", "comment"}},
                   {"[nothing]", {"empty"}},
                   {"(A_a:1,'A a':1);", {"duplicate", "A a"}},
                   {"(A:1,B:-1e-9);", {"negative", "'B'"}},
                   {"((A:1,B:1):-1,C:1);", {"negative", "clade", "line 1"}},
                   {"(A:1,B);", {"length", "'B'"}},
                   {"((A:1,B:1)90,C:1);", {"length", "clade"}},
                   {"#NEXUS begin taxa; end;", {"syntax", "trees"}},
                   {"#NEXUS begin trees; translate 1 A, 2 A; tree t=(1:1,2:1); end;", {"duplicate", "'A'"}},
                   // Before the rest is read, which could repeat a long name without end.
                   {"#NEXUS begin trees; translate 1 A; tree t=(1,1,", {"duplicate", "'A'"}},
                   {"#NEXUS begin trees; translate 1 A, 2", {"syntax"}},
                   {"#NEXUS begin trees; tree t (A:1,B:1); end;", {"syntax", "'='"}}});
}

}  // namespace
}  // namespace weft::phylo
