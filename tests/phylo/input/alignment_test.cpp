#include <map>
#include <random>

#include "apps/phylo/input/patterns.hpp"
#include "refusal.hpp"

namespace weft::phylo {
namespace {

constexpr const char* three_tips = "(Felis_lynx,cat,GATA);";

site_patterns patterns_of(const std::string& text, const alphabet& letters = dna_alphabet(),
                          const std::string& newick = three_tips) {
  const tree topology = parse_tree({"t.nwk", newick});
  return find_patterns(parse_alignment({"a.txt", text}, topology.tips), topology, letters);
}

// The states that each site of a row allows, with a blank after each site.
std::string spell(const site_patterns& patterns, std::size_t tip, const alphabet& letters = dna_alphabet()) {
  std::string text;
  for (const std::int32_t pattern : patterns.pattern_of_site) {
    const auto code = static_cast<std::size_t>(patterns.codes[tip][static_cast<std::size_t>(pattern)]);
    for (std::size_t state = 0; state < letters.states.size(); ++state) {
      if (patterns.allowed[code * letters.states.size() + state] == 1) text += letters.states[state];
    }
    text += ' ';
  }
  return text;
}

std::string spell_row(const std::string& cells, const alphabet& letters) {
  return spell(patterns_of(">A\n" + cells, letters, "A;"), 0, letters);
}

std::string nexus(const std::string& format, const std::string& matrix) {
  return "#NEXUS\nbegin data; dimensions ntax=3 nchar=8; format " + format + ";\nmatrix\n" + matrix +
         "\n;\nend;\n";
}

// The names "cat" and "GATA" could be sequences, and the last row even holds its own name.
TEST(Alignment, SpellingsOfOneAlignment) {
  for (const std::string& text : std::vector<std::string>{
           ">Felis lynx\nACGTACGR\n>cat\nACGTAC-R\n>GATA\nGATAGATA",
           "\n > GATA\tfactor\ngaua\n\n gaua \n>cat a pet\nACG TAC nr\n>Felis_lynx x\nACGTACGR\n",
           "3 8\nFelis_lynx ACGTACGR\ncat\tACGTAC?R\n  GATA GATA GATA\n",
           " 3 8 I\nFelis lynxACGT\ncat       ACGT\nGATA      GATA\n\nACGR\nAC-R\nGATA\n",
           "3 8\nFelis_lynx ACGT\ncat ACGT\nGATA GATA\nACGR\nAC-R\nGATA\n",
           "3 8\nFelis_lynx ACGT\nACGR\ncat ACGT\nAC-R\nGATA GATA\nGATA\n",
           "3 8\nFelis lynx\nACGT\nACGR\ncat\nACGT\nAC-R\nGATA\nGATA\nGATA\n",
           nexus("datatype=dna", "'Felis lynx' ACGTACGR cat[x]AC[;'[]]GT\nAC-R\nGATA\nGATA\nGATA"),
           nexus("gap=. missing=z matchchar=- interleave=no",
                 "Felis_lynx ACGTACG{A G}\ncat ------.-\nGATA GA(T)AGATA"),
           nexus("missing='0' matchchar=\"·\" symbols=\"A; '\" transpose=no",
                 "Felis_lynx ACGTACG(a,g)\ncat ······{0}·\nGATA GATAGATA"),
           nexus("Interleave = Yes Missing=z",
                 "Felis_lynx ACGT [4\n]\ncat ACGT\nGATA GATA\n\nGATA GATA\n'Felis lynx' ACGR\ncat ACZR"),
           ("#NEXUS begin taxa; dimensions ntax=3; taxlabels 'end;' b c; end; begin sets; exclude 1; end;"
            "begin characters; dimensions nchar=8; format interleave gap=-; charlabels 'a;';"
            "matrix Felis_lynx ACGTACGR\ncat ACGTAC-R\nGATA GATAGATA; endblock; begin data; [unread"),
       }) {
    SCOPED_TRACE(text);
    const site_patterns patterns = patterns_of(text);
    EXPECT_EQ(spell(patterns, 0), "A C G T A C G AG ");
    EXPECT_EQ(spell(patterns, 1), "A C G T A C ACGT AG ");
    EXPECT_EQ(spell(patterns, 2), "G A T A G A T A ");
    EXPECT_EQ(patterns.counts, (std::vector<double>{2, 2, 1, 1, 1, 1}));
    EXPECT_EQ(count_states(patterns), (std::vector<double>{8, 4, 5, 4}));
  }
}

TEST(Alignment, StrictNamesBeyondAscii) {
  for (const char* text : {"1 2\nLöwe x   AC", "1 2\nLöwe x    AC"}) {
    EXPECT_EQ(spell(patterns_of(text, dna_alphabet(), "Löwe_x;"), 0), "A C ");
  }
  EXPECT_EQ(spell(patterns_of("1 2\nLöwe abcdeAC", dna_alphabet(), "Löwe_abcde;"), 0), "A C ");
}

TEST(Alignment, Ambiguities) {
  EXPECT_EQ(spell_row("RYSWKMBDHVUx", dna_alphabet()), "AG CT CG AT GT AC CGT AGT ACT ACG T ACGT ");
  EXPECT_EQ(spell_row("BzJN", protein_alphabet()), "ND QE IL N ");
  for (const char* any : {"X", "U", "O", "*", "-", "?"})
    EXPECT_EQ(spell_row(any, protein_alphabet()), "ARNDCQEGHILKMFPSTWYV ");
  EXPECT_EQ(spell_row("aug TA- TGR TRR", codon_alphabet()), "ATG TACTAT TGG TGG ");
  EXPECT_EQ(spell_row("x0?", symbol_alphabet("", "0X")), "X 0 0X ");
}

TEST(Alignment, PatternsAreTheDistinctColumns) {
  constexpr std::size_t taxa = 7, sites = 3000;
  std::mt19937 random(1);
  std::vector<std::string> columns(sites);
  std::string fasta;
  for (std::size_t taxon = 0; taxon < taxa; ++taxon) {
    fasta += "\n>" + std::to_string(taxon) + "\n";
    for (std::string& column : columns) {
      column += "AACG"[random() % 4];
      fasta += column.back();
    }
  }
  const site_patterns patterns = patterns_of(fasta, dna_alphabet(), "(0,1,2,3,4,5,6);");
  std::map<std::string, double> counts;
  for (const std::string& column : columns) ++counts[column];
  ASSERT_EQ(patterns.counts.size(), counts.size());
  for (std::size_t site = 0; site < sites; ++site) {
    const auto pattern = static_cast<std::size_t>(patterns.pattern_of_site[site]);
    std::string column;
    for (const auto& row : patterns.codes) column += bases[static_cast<std::size_t>(row[pattern])];
    ASSERT_EQ(column, columns[site]);
    ASSERT_EQ(patterns.counts[pattern], counts[column]);
  }
}

void expect_dna_refusals(const std::vector<refusal>& cases) {
  expect_refusals([](const std::string& text) { patterns_of(text); }, "a.txt", cases);
}

TEST(Alignment, FastaRefusals) {
  expect_dna_refusals(
      {{">Felis_lynx\nA\u00a0C\n>cat\nAC\n>GATA\nAC", {"character", "no-break space"}},
       {"ACGT\n>cat\nA", {"syntax", "line 1"}},
       {">cat\nA\n>\nA", {"syntax", "line 3"}},
       {">cat\n>GATA\n>Felis_lynx", {"empty"}},
       {">Felis_lynx\nA\n>cat\nA\n>Felis lynx\nA", {"duplicate", "Felis lynx"}},
       {">Felis_lynx\nA\n>Cat\nA\n>GATA\nA", {"missing", "'Cat'", "'cat'", "t.nwk"}},
       {">Felis_lynx\nA\n>cat\nAC\n>GATA\nA", {"length", "'cat'"}},
       {">Felis_lynx\nAC\n>cat\nA.\n>GATA\nAC", {"character", "'cat'", "site 2"}},
       {">Felis_lynx\nA–\n>cat\nAC\n>GATA\nAC", {"character", "'–'", "Felis_lynx", "site 2"}}});
}

TEST(Alignment, PhylipRefusals) {
  expect_dna_refusals(
      {{"3\ncat A", {"syntax", "line 1"}},
       {"3 99999999999999999999999\ncat A", {"syntax"}},
       {"3 4\n", {"syntax"}},
       {"1999999999 1999999999\ncat A", {"syntax"}},
       {"3 4\nFelis_lynx ACGT\ncat ACGT\n", {"syntax", "3 taxa"}},
       {"2 4\nFelis_lynx ACGT\ncat ACGT\nGATA ACGT", {"syntax", "2 taxa"}},
       {"4 4\nFelis_lynx AC\ncat AC\nGATA AC\nGT\nGT\nGT", {"syntax", "4 taxa, but has 3"}},
       {"3 4\nFelis_lynx A\ncat ACGT\nGATA ACGT", {"length", "'Felis_lynx' is 1"}},
       {"3 4\nFelis lynxACGT\ncat       ACG\nGATA      ACGT", {"length", "'cat' is 3"}},
       {"3 4\nFelis_lynx AC\ncat AC\nGATA AC\nGT\nGTT\nGT", {"length", "'cat' is 5"}},
       {"3 4\nFelis_lynx\nAC\nGT\ncat\nAC\nGT\nAC\nGATA\nAC\nGT", {"length", "'cat' is 6"}},
       {"3 4\nFelis lynxACGT\ncat       ACGT\ncat       ACGT", {"duplicate", "'cat'"}},
       {"3 4\nFelis leo ACGT\ncat       ACGT\nGATA      ACGT", {"missing", "'Felis leo'", "t.nwk"}},
       {"3 4\nFelis_lynx ACGT\ncat ACGT\nGATA AC!T", {"character", "'GATA'", "site 3"}}});
}

TEST(Alignment, NexusRefusals) {
  const std::string first = "Felis_lynx ACGTACGT\n", last = "\nGATA ACGTACGT",
                    good = first + "cat ACGTACGT" + last;
  const std::string halves = "Felis_lynx ACGT\ncat ACGT\nGATA ACGT\n";
  expect_dna_refusals(
      {{nexus("datatype=mixed(dna:1-4,protein:5-8)", good), {"unsupported", "line 2"}},
       {nexus("transpose", good), {"unsupported"}},
       {nexus("gap= missing=?", good), {"syntax", "symbol"}},
       {nexus("", first + "cat ACGTACG{" + std::string(257, 'A') + "}" + last), {"more than 256", "'cat'"}},
       {nexus("interleave=maybe", good), {"syntax"}},
       {nexus("", ""), {"syntax"}},
       {nexus("", first + last), {"syntax", "3 taxa"}},
       {nexus("", first + "cat ACGT" + last), {"length", "'cat' is 4"}},
       {nexus("", first + "cat ACGTACGT AC" + last), {"length", "'cat' is 10"}},
       {nexus("", first + "cat ACGTACG\n'GATA' ACGTACGT"), {"length", "'cat' is 7"}},
       {nexus("", first + "dog ACGTACGT" + last), {"missing", "'dog'", "'cat'"}},
       {nexus("", good + last), {"duplicate", "'GATA'"}},
       {nexus("", first + "cat ACGTACG{AG" + last), {"syntax", "'cat'"}},
       {nexus("", first + "cat ACGTACG{}" + last), {"syntax", "'cat'"}},
       {nexus("", first + "cat ACGTACG{AE}" + last), {"character", "'E'", "site 8"}},
       {nexus("matchchar=T", good), {"character", "Felis_lynx", "site 4"}},
       {nexus("interleave", halves + "Felis_lynx ACGT\nGATA ACGT"), {"length", "'cat' is 4"}},
       {nexus("interleave", first + first + last), {"duplicate", "Felis_lynx"}},
       {nexus("interleave; dimensions ntax=4", halves + "cat ACGT\n" + halves + "cat ACGT"),
        {"duplicate", "'cat'"}},
       {"#NEXUS begin data; dimensions ntax=3 nchar=8; matrix " + good + "\nend;", {"syntax", "';'"}},
       {"#NEXUS begin data; dimensions ntax=3; matrix " + good + "; end;", {"syntax", "nchar"}},
       {"#NEXUS begin trees; end;", {"syntax", "data"}}});
}

TEST(Alignment, EveryTruncatedNexusFileIsRefused) {
  for (const char* format : {"interleave gap=- symbols=\"A C\"", "matchchar='.'"}) {
    const std::string whole = nexus(format, "'Felis lynx' ACGTACG{AG}[x]\ncat ACGTACGT\nGATA ACGTACGT");
    std::vector<refusal> cases;
    for (std::size_t size = 1; size + 1 < whole.size(); ++size)
      cases.push_back({whole.substr(0, size), {"syntax", "line"}});
    expect_dna_refusals(cases);
  }
}

TEST(Alignment, NoBreakSpacesPartNexusKeywords) {
  const std::string gap(no_break_space), rows = gap + "Felis_lynx ACGTACGT\ncat ACGTACGA\nGATA ACGTACGT";
  const std::string text = nexus("datatype=dna" + gap + "missing" + gap + "=A" + gap, rows);
  EXPECT_EQ(spell(patterns_of(text), 1), "ACGT C G T ACGT C G ACGT ");
}

TEST(Alignment, JoinedFilesShowTheirByteOrderMark) {
  expect_dna_refusals({{">Felis_lynx\nA\n\xEF\xBB\xBF>cat\nA\n>GATA\nA\n", {"<byte order mark>"}}});
}

TEST(Alignment, ACharacterHasAtMostFourBytes) {
  EXPECT_EQ(first_characters(std::string(100, '\x80'), 2).size(), 8U);
  EXPECT_EQ(first_characters("\xF0\x9F\x98\x80z", 1), "\xF0\x9F\x98\x80");
}

TEST(Alignment, CodonRefusals) {
  expect_refusals([](const std::string& cells) { spell_row(cells, codon_alphabet()); }, "a.txt",
                  {{"ATGA", {"length", "'A'"}},
                   {"ATGTAA", {"stop codon", "'A'", "site 2"}},
                   {"TRAATG", {"stop codon", "site 1"}},
                   {"ATGAEG", {"character", "site 5"}}});
}

}  // namespace
}  // namespace weft::phylo
