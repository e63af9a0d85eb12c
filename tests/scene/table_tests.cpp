#include "scene/number_table.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using scene::NumberTable;

TEST_CASE("a table is the same however a spreadsheet saves it") {
  std::string const text = GENERATE("x y\n0.5 2\n-1250.25 3", "\xEF\xBB\xBFx,y\r\n0.5,2\r\n,\r\n-1250.25,3\r\n",
                                    "sep=;\nx;y;\n0,5;2;\n-1250,25;3;\n", "x\ty\r0,5\t2\r-1250,25\t3",
                                    "# Site 4\n\"x\",\"y\"\n\"0,5\",2\n\"-1250,25\",3\n");
  CAPTURE(text);
  NumberTable const table(Workshop().write("t.csv", text));
  CHECK(table.names == std::vector<std::string>{"x", "y"});
  CHECK(table.columns == std::vector<Series>{{.5, -1250.25}, {2, 3}});
}

TEST_CASE("a table that could be misread is refused") {
  auto const [text, reason] = GENERATE(table<std::string, std::string>({
      {"x;y\n0,5;1.250\n", "has both '1.250' and '0,5'"},
      {"x\ty\n0.5\t1,250\n", "has both '0.5' and '1,250'"},
      {"x,y\n2,\"1,250\"\n", "may mark decimals or thousands"},
      {"Survey\nx,y\n1,2\n", "t.csv:2: has 2 values under 1 names in the first row; begin any title or remark with #"},
  }));
  CHECK_THROWS_WITH(NumberTable(Workshop().write("t.csv", text)), mentions(reason));
}

}  // namespace undertow::test
