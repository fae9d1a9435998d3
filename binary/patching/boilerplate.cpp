#include "binary/patching/boilerplate.hpp"

#include "binary/patching/name_lists.hpp"

namespace perfregion::binary {

bool is_boilerplate(const Object& object) {
    return object.is_loader() || lists("libperfregion.so*", object.file_name());
}

bool is_boilerplate(std::string_view symbol) {
    return lists(
        "_start __wrap_main _init _fini frame_dummy register_tm_clones deregister_tm_clones "
        "__do_global_dtors_aux "
        "__do_global_ctors_aux __do_init __do_fini call_weak_fn call_gmon_start __gmon_start__ "
        "__libc_csu_init "
        "__libc_csu_fini _dl_relocate_static_pie __x86.get_pc_thunk* __x86_indirect_thunk* "
        "__x86_return_thunk "
        "__llvm_retpoline*",
        symbol);
}

}  // namespace perfregion::binary
