#include "core/text.hpp"

#include "core/compilation.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "tests/support/support.hpp"

namespace crosspass {
namespace {

TEST(Text, SizesAreReadAsPeopleTypeThem) {
  for (const char* text : {"1920x1080", "1920X1080", "1920×1080", " 1920 x 1080 "})
    EXPECT_EQ(parse_size(text), (Size{1920, 1080})) << text;
  for (const char* text : {"", "1920", "0x5", "-1x5", "5x5x5", "70000x1", "1e3x5", "99999999999x1"}) {
    EXPECT_FALSE(refusal_of([&] { parse_size(text); }).empty()) << text;
  }
  EXPECT_THAT(refusal_of([] { check_image_size({16385, 16384}); }), HasSubstr("past the limit"));
}

TEST(Text, NamesIgnoreCaseAndSuggestTheNearest) {
  EXPECT_EQ(parse_backend("OpenCL"), Backend::opencl);
  EXPECT_THAT(refusal_of([] { parse_backend("gl_compute"); }), HasSubstr("did you mean 'gl-compute'?"));
  EXPECT_THAT(refusal_of([] { parse_backend("vulkan"); }),
              HasSubstr("choose from opencl, gl-compute, gl-fragment"));
  for (const PixelFormat format : all_pixel_formats())
    EXPECT_EQ(parse_pixel_format(to_string(format)), format);
}

FileReader files(std::map<std::string, std::string> texts) {
  return [texts = std::move(texts)](const std::string& path) {
    if (!texts.contains(path)) bad_input("no {}", path);
    return texts.at(path);
  };
}

TEST(Source, IncludesKeepALineMapThroughWindowsLineEnds) {
  const Source source = load_source(
      "k/a.glsl",
      files({{"k/a.glsl",
              "\xEF\xBB\xBF#version 430\r\n#include \"../b.glsl\"\r\n/*\r\n#include \"no\"\r\n*/ last"},
             {"b.glsl", "one\ntwo\n"}}));
  EXPECT_EQ(source.text, "#version 430\none\ntwo\n/*\n#include \"no\"\n*/ last\n");

  const Source whole = with_defines(source, {{"A", "1"}, {"B", "2"}});
  EXPECT_TRUE(whole.text.starts_with("#version 430\n#define A 1\n#define B 2\none\n"));
  EXPECT_EQ(locate_messages("0:5(3): error: x", whole), "b.glsl:2(3): error: x");
  EXPECT_EQ(locate_messages("0(8) : error C1008: y", whole), "k/a.glsl:5 : error C1008: y");
  EXPECT_EQ(locate_messages("<kernel>:4:9: error: z", whole), "b.glsl:1:9: error: z");
}

TEST(Source, APastedCharacterIsNamedUnlessItIsInAComment) {
  const auto message = [](const std::string& text) {
    return std::string(compile_error("error: syntax", load_source("a", files({{"a", text}}))).what());
  };
  EXPECT_THAT(message("// é\n/* é\n*/ int\u00A0x;"), HasSubstr("a:3 has a character that is not ASCII"));
  EXPECT_THAT(message("int x  // é\n/* é"), Not(HasSubstr("ASCII")));
}

TEST(Source, IncludeFaultsNameTheLine) {
  EXPECT_THAT(
      refusal_of([] { load_source("a", files({{"a", "\n#include \"b\""}, {"b", "#include \"a\""}})); }),
      HasSubstr("b:1: include loop: a -> b -> a"));
  EXPECT_THAT(refusal_of([] { load_source("a", files({{"a", "\n#include \"b\""}})); }),
              HasSubstr("a:2: no b"));
}

TEST(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const Folder folder;
  const std::string path = folder.write("kept", "old");
  EXPECT_EQ(refusal_of([&] {
              write_atomically(path,
                               [](int descriptor) { bad_input("wrote {}", ::write(descriptor, "half", 4)); });
            }),
            "wrote 4");
  EXPECT_EQ(folder.read("kept"), "old");
  EXPECT_THAT(folder.names(), testing::ElementsAre("kept"));
}

TEST(Files, AWriteFollowsALinkAndKeepsPermissions) {
  namespace fs = std::filesystem;
  const Folder folder;
  fs::permissions(folder.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace crosspass
