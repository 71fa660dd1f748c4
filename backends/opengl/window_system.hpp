#pragma once

#include <dlfcn.h>

#include <optional>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

// EGL and GLX are opened at run time, so that crosspass starts on a machine with neither.
namespace crosspass {

/// Null if the library or the symbol is missing. Libraries stay open: drivers do not survive unloading.
template <class Function>
Function find_symbol(const char* library, const char* name, int mode = RTLD_LAZY) {
  void* handle = dlopen(library, mode);
  return handle != nullptr ? reinterpret_cast<Function>(dlsym(handle, name)) : nullptr;
}

struct Egl {
  template <class Function>
  static Function find(const char* name) {
    return find_symbol<Function>("libEGL.so.1", name);
  }

  PFNEGLGETPROCADDRESSPROC get_proc_address = find<PFNEGLGETPROCADDRESSPROC>("eglGetProcAddress");
  PFNEGLGETERRORPROC get_error = find<PFNEGLGETERRORPROC>("eglGetError");
  PFNEGLINITIALIZEPROC initialize = find<PFNEGLINITIALIZEPROC>("eglInitialize");
  PFNEGLBINDAPIPROC bind_api = find<PFNEGLBINDAPIPROC>("eglBindAPI");
  PFNEGLCREATECONTEXTPROC create_context = find<PFNEGLCREATECONTEXTPROC>("eglCreateContext");
  PFNEGLDESTROYCONTEXTPROC destroy_context = find<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext");
  PFNEGLMAKECURRENTPROC make_current = find<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
  PFNEGLGETCURRENTCONTEXTPROC current_context = find<PFNEGLGETCURRENTCONTEXTPROC>("eglGetCurrentContext");
  PFNEGLGETCURRENTDISPLAYPROC current_display = find<PFNEGLGETCURRENTDISPLAYPROC>("eglGetCurrentDisplay");
  PFNEGLGETCURRENTSURFACEPROC current_surface = find<PFNEGLGETCURRENTSURFACEPROC>("eglGetCurrentSurface");

  [[nodiscard]] bool is_installed() const { return get_proc_address != nullptr; }
};

/// The entry points are constants of the process, found on first use.
const Egl& egl();

}  // namespace crosspass
