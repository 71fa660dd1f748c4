#include "workloads/user/manifest.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace crosspass {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string>;

const Keys pass_keys{"kernel",   "entry",   "vertex", "clear", "bind",
                     "uniforms", "defines", "group",  "grid",  "pixels_per_invocation",
                     "over"};

/// toml++ limits nested values, but not dotted keys.
void check_key_depth(std::string_view text, const std::string& path) {
  constexpr int deepest = 64;
  int dots = 0;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    if (rest[0] == '\n' || rest[0] == ',') dots = 0;
    if (rest[0] == '.' && !rest.starts_with("..") && ++dots > deepest)
      bad_input("{}: a key is nested past the limit of {} levels", path, deepest);
  }
}

/// A TOML value that knows where it stands.
class Node {
 public:
  Node(const toml::node& node, const std::string& file, std::string key)
      : node_(&node), file_(&file), key_(std::move(key)) {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::string where() const { return fmt::format("{}:{}", *file_, node_->source().begin.line); }
  [[noreturn]] void refuse(std::string_view problem) const { bad_input("{}: {}", where(), problem); }

  /// Runs `work`, and puts this place in front of its complaint.
  template <class Work>
  auto locate(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(*file_)) throw;
      refuse(error.what());
    }
  }

  [[nodiscard]] bool is_table() const { return node_->is_table(); }

  /// A table's entries in the file's order. If `known` has any keys, others are refused.
  [[nodiscard]] std::vector<Node> entries(const Keys& known = {}) const {
    if (!is_table()) refuse(fmt::format("'{}' must be a table", key_));
    std::vector<Node> found;
    for (const auto& [key, value] : *node_->as_table()) {
      const Node& entry = found.emplace_back(value, *file_, std::string(key.str()));
      if (known.empty()) continue;
      const std::string& nearest = known[entry.locate([&] { return choose_name(entry.key_, known, "key"); })];
      if (nearest != entry.key_)
        entry.refuse(fmt::format("unknown key '{}'; did you mean '{}'?", entry.key_, nearest));
    }
    std::ranges::stable_sort(found, [](const Node& a, const Node& b) {
      return a.node_->source().begin < b.node_->source().begin;
    });
    return found;
  }

  [[nodiscard]] std::optional<Node> find(const std::string& key) const {
    const toml::node* child = is_table() ? node_->as_table()->get(key) : nullptr;
    return child != nullptr ? std::optional(Node(*child, *file_, key)) : std::nullopt;
  }
  [[nodiscard]] std::vector<Node> entries_of(const std::string& key) const {
    return find(key) ? find(key)->entries() : std::vector<Node>();
  }
  [[nodiscard]] std::vector<Node> items_of(const std::string& key) const {
    return find(key) ? find(key)->items() : std::vector<Node>();
  }
  [[nodiscard]] std::string text_of(const std::string& key) const {
    return find(key) ? find(key)->text() : "";
  }

  /// An array's elements; any other value is the only one.
  [[nodiscard]] std::vector<Node> items() const {
    if (!node_->is_array()) return {*this};
    std::vector<Node> found;
    for (const toml::node& item : *node_->as_array()) found.emplace_back(item, *file_, key_);
    if (found.empty()) refuse(fmt::format("'{}' is empty", key_));
    return found;
  }

  [[nodiscard]] std::string text() const {
    if (const auto* value = node_->as_string()) return value->get();
    if (const auto* value = node_->as_integer()) return std::to_string(value->get());
    if (const auto* value = node_->as_floating_point()) return fmt::format("{}", value->get());
    if (const auto* value = node_->as_boolean()) return value->get() ? "1" : "0";
    refuse(fmt::format("'{}' must be a text or a number", key_));
  }

  template <class Parse>
  [[nodiscard]] auto parsed(const std::string& key, const Parse& parse) const
      -> std::optional<decltype(parse(""))> {
    const std::optional<Node> child = find(key);
    if (!child) return std::nullopt;
    return child->locate([&] { return parse(child->text()); });
  }

  [[nodiscard]] Formulas formulas() const {
    Formulas found;
    for (const Node& item : items()) found.push_back({item.text(), item.where()});
    return found;
  }

  /// "8x8", 64, or ["width / 2", "height"]. A single number has `second` beside it, or itself if that is
  /// empty.
  [[nodiscard]] Formulas pair_of(const std::string& key, const std::string& second = "1") const {
    const std::optional<Node> child = find(key);
    if (!child) return {};
    Formulas pair = child->formulas();
    const std::string first = pair[0].text;
    if (pair.size() == 1 && first.find_first_not_of("0123456789xX× ") == std::string::npos &&
        first.find_first_not_of("0123456789") != std::string::npos) {
      const Size size = child->locate([&] { return parse_size(first); });
      return {{std::to_string(size.width), child->where()}, {std::to_string(size.height), child->where()}};
    }
    if (pair.size() == 1) pair.push_back({second.empty() ? first : second, child->where()});
    if (pair.size() != 2)
      child->refuse(fmt::format("'{}' takes a width and a height, as in \"8x8\" or [8, 8]", key));
    return pair;
  }

 private:
  const toml::node* node_;
  const std::string* file_;
  std::string key_;
};

template <class Enum>
auto enum_named(Keys names, std::string what) {
  return [names = std::move(names), what = std::move(what)](const std::string& text) {
    return static_cast<Enum>(choose_name(text, names, what));
  };
}

class ManifestReader {
 public:
  ManifestReader(const std::string& path, const FileReader& read) : path_(path), read_(read) {}

  Manifest read(const Node& root) {
    static_cast<void>(
        root.entries({"schema_version", "name", "summary", "extends", "pixel_format", "size", "tolerance",
                      "input", "expected", "parameters", "inputs", "outputs", "scratch", "variants"}));
    if (const auto version = root.find("schema_version"); version && version->text() != "1") {
      version->refuse(
          fmt::format("its schema_version is {}, and this crosspass reads up to 1", version->text()));
    }
    std::error_code ignored;
    manifest_.name =
        root.find("name")
            ? root.text_of("name")
            : fs::weakly_canonical(fs::absolute(path_), ignored).parent_path().filename().string();
    manifest_.summary = root.text_of("summary");
    manifest_.extends =
        root.parsed("extends", [](const std::string& name) { return built_in_workload(name).name; })
            .value_or("");
    manifest_.format = root.parsed("pixel_format", parse_pixel_format);
    manifest_.size = root.parsed("size", parse_size);
    manifest_.tolerance = root.parsed(
        "tolerance", [](const std::string& text) { return std::abs(parse_number(text, "tolerance")); });
    const auto beside = [&](const std::string& name) { return beside_manifest(name); };
    manifest_.sample_input = root.parsed("input", beside).value_or("");
    manifest_.sample_output = root.parsed("expected", beside).value_or("");
    if (root.find("expected") && !root.find("input"))
      root.find("expected")->refuse("'expected' needs the 'input' image that gives it");

    for (const Node& parameter : root.entries_of("parameters")) {
      Keys numbers;
      for (const Node& item : parameter.items()) numbers.push_back(item.text());
      manifest_.parameters.set(parameter.key(), join(numbers, ":"));
    }
    read_resources(root, "inputs", Role::input, "input");
    read_resources(root, "outputs", Role::output, "output");
    read_resources(root, "scratch", Role::scratch, "");

    for (const Node& variant : root.items_of("variants")) read_variant(variant);
    if (manifest_.variants.empty())
      root.refuse("there is no variant; add [[variants]] with kernel = \"FILE\"");
    return std::move(manifest_);
  }

 private:
  [[nodiscard]] std::string beside_manifest(std::string name) const {
    std::ranges::replace(name, '\\', '/');
    return (fs::path(path_).parent_path() / name).lexically_normal().string();
  }

  void read_resources(const Node& root, const std::string& key, Role role, const std::string& otherwise) {
    const std::vector<Node> entries = root.entries_of(key);
    if (entries.empty() && !otherwise.empty()) manifest_.resources.push_back({otherwise, role});
    for (const Node& entry : entries) {
      static_cast<void>(entry.entries({"format", "size", "divide"}));
      if (!manifest_.extends.empty() && role != Role::scratch)
        entry.refuse(fmt::format("'{}' comes from {}; leave it out", key, manifest_.extends));
      if (std::ranges::contains(manifest_.resources, entry.key(), &ResourceSpec::name))
        entry.refuse(fmt::format("'{}' is declared twice", entry.key()));
      ResourceSpec resource{entry.key(), role, entry.parsed("format", parse_pixel_format),
                            entry.pair_of("size")};
      if (const Formulas by = entry.pair_of("divide", ""); !by.empty()) {
        if (!resource.size.empty()) entry.refuse("give 'size' or 'divide', not both");
        resource.size = {{"width / (" + by[0].text + ")", by[0].where},
                         {"height / (" + by[1].text + ")", by[1].where}};
      }
      manifest_.resources.push_back(std::move(resource));
    }
  }

  [[nodiscard]] std::string resource_named(const Node& node) const {
    const Keys names = names_of(manifest_.resources);
    return names[node.locate([&] { return choose_name(node.text(), names, "resource"); })];
  }

  [[nodiscard]] BindingSpec read_binding(const Node& entry) const {
    if (!entry.is_table()) return {entry.key(), resource_named(entry), entry.where()};
    static_cast<void>(entry.entries({"resource", "view", "filter", "wrap"}));
    if (!entry.find("resource")) entry.refuse(fmt::format("'{}' needs a 'resource'", entry.key()));
    return {
        entry.key(),
        resource_named(*entry.find("resource")),
        entry.where(),
        entry.parsed("view", parse_pixel_format),
        entry.parsed("filter", enum_named<Filter>({"nearest", "linear"}, "filter")).value_or(Filter::linear),
        entry.parsed("wrap", enum_named<Wrap>({"clamp", "repeat", "mirror"}, "wrap")).value_or(Wrap::clamp)};
  }

  [[nodiscard]] PassSpec read_pass(const Node& node) const {
    const auto load = [&](const std::string& name) { return load_source(beside_manifest(name), read_); };
    std::optional<Source> source = node.parsed("kernel", load);
    if (!source) node.refuse("a pass needs kernel = \"FILE\"");
    PassSpec pass{node.where(), node.find("kernel")->locate([&] { return backend_of(*source); }),
                  std::move(*source), node.parsed("vertex", load), node.text_of("entry")};
    for (const Node& cleared : node.items_of("clear")) pass.clears.push_back(resource_named(cleared));
    for (const Node& entry : node.entries_of("bind")) pass.bindings.push_back(read_binding(entry));
    for (const Node& entry : node.entries_of("uniforms")) pass.uniforms[entry.key()] = entry.formulas();
    for (const Node& entry : node.entries_of("defines"))
      pass.defines[entry.key()] = {entry.text(), entry.where()};
    pass.group = node.pair_of("group");
    pass.grid = node.pair_of("grid");
    pass.pixels_per_invocation = node.pair_of("pixels_per_invocation");
    if (const auto over = node.find("over")) pass.over = resource_named(*over);
    return pass;
  }

  void read_variant(const Node& node) {
    // A variant with one pass may have that pass's keys itself.
    Keys keys = node.find("passes") ? Keys() : pass_keys;
    keys.insert(keys.end(), {"name", "tunables", "constraints", "passes"});
    static_cast<void>(node.entries(keys));

    VariantSpec variant;
    for (const Node& pass : node.find("passes") ? node.items_of("passes") : std::vector{node}) {
      if (node.find("passes")) static_cast<void>(pass.entries(pass_keys));
      variant.passes.push_back(read_pass(pass));
      if (api_of(variant.passes.back().backend) != api_of(variant.passes[0].backend)) {
        pass.refuse(
            "a variant's passes must be all OpenCL or all GLSL; join two workloads with '+' to cross");
      }
    }
    variant.name = node.find("name") ? node.text_of("name")
                                     : fs::path(variant.passes[0].source.files[0]).filename().string();
    if (std::ranges::contains(manifest_.variants, variant.name, &VariantSpec::name)) {
      node.refuse(fmt::format("there are two variants named '{}'; give one another 'name'", variant.name));
    }
    for (const Node& entry : node.entries_of("tunables")) {
      Tunable& tunable = variant.tunables.emplace_back(Tunable{entry.key(), "from the manifest"});
      for (const Node& value : entry.items()) tunable.values.push_back(value.text());
    }
    if (const auto constraints = node.find("constraints")) variant.constraints = constraints->formulas();

    constexpr double most_configs = 10'000;
    double configs = 1;
    for (const Tunable& tunable : variant.tunables) configs *= static_cast<double>(tunable.values.size());
    if (configs > most_configs)
      node.refuse(
          fmt::format("its tunables have {:g} combinations, past the limit of {:g}", configs, most_configs));
    manifest_.variants.push_back(std::move(variant));
  }

  const std::string& path_;
  const FileReader& read_;
  Manifest manifest_;
};

}  // namespace

Manifest parse_manifest(std::string_view text, const std::string& path, const FileReader& read) {
  check_key_depth(text, path);
  try {
    const toml::table root = toml::parse(text);
    return ManifestReader(path, read).read(Node(root, path, "the manifest"));
  } catch (const toml::parse_error& error) {
    bad_input("{}:{}: {}", path, error.source().begin.line, error.description());
  }
}

std::string read_kernel_file(const std::string& path) { return read_text_file(path, std::size_t{4} << 20); }

Backend backend_of(const Source& source) {
  const std::string name = lower_case(source.files.at(0));
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
  };
  if (ends_with_any({".cl"})) return Backend::opencl;
  if (ends_with_any({".comp", ".cs", ".csh"})) return Backend::gl_compute;
  if (ends_with_any({".frag", ".fs", ".fsh"})) return Backend::gl_fragment;
  if (!ends_with_any({".glsl"}))
    bad_input("{}: a kernel's name must end in .cl, .comp, .frag or .glsl", source.files[0]);
  return source.text.contains("local_size_") ? Backend::gl_compute : Backend::gl_fragment;
}

Workload load_workload(const std::string& path) {
  std::error_code ignored;
  const std::string file =
      fs::is_directory(path, ignored) ? (fs::path(path) / "workload.toml").string() : path;
  return make_workload(parse_manifest(read_text_file(file, max_manifest_bytes), file, read_kernel_file));
}

}  // namespace crosspass
