# Writes OUTPUT, a C++ file in which FUNCTION() lists FILES: by their paths from ROOT, or else by their names.
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${ROOT} ${file})
  if(path MATCHES "^\\.\\.")
    get_filename_component(path ${file} NAME)
  endif()
  file(READ ${file} text)
  string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"core/embedded.hpp\"
namespace crosspass {
using namespace std::string_view_literals;
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")
