! Regions for perfregion. They measure nothing until `perfregion run` preloads its library.
! Compile this file with the program, and link nothing.
!
!     use perfregion
!     call region_begin("probe")
!     call region_end("probe")        ! or region_end_ops("probe", n): this call did n operations
!
! Blanks at the end of a name are not part of it.
module perfregion
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: region_begin, region_end, region_end_ops

    interface region_end_ops
        module procedure end_ops_32, end_ops_64
    end interface

    ! The library's table, as perfregion.h describes it.
    type, bind(c) :: table_type
        integer(c_int64_t) :: size
        type(c_funptr) :: begin, finish, last, name, begin_padded, end_padded
    end type

    abstract interface
        subroutine begin_type(text, length) bind(c)
            import
            character(kind=c_char), intent(in) :: text(*)
            integer(c_int64_t), value :: length
        end subroutine
        subroutine end_type(text, length, ops) bind(c)
            import
            character(kind=c_char), intent(in) :: text(*)
            integer(c_int64_t), value :: length, ops
        end subroutine
    end interface

    interface
        type(c_ptr) function dlsym(handle, symbol) bind(c)
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: symbol(*)
        end function
        type(c_ptr) function dlerror() bind(c)
            import
        end function
    end interface

    ! Threads that race to set these store the same values. The first marker changes the table.
    type(table_type), pointer :: table => null()
    logical :: is_absent = .false.

contains

    ! All are recursive, so that threads share no local variable.
    recursive subroutine find_library()
        type(c_ptr) :: address
        type(table_type), pointer :: found
        address = dlsym(c_null_ptr, "perfregion_abi_v1" // c_null_char)
        if (c_associated(address)) then
            call c_f_pointer(address, found)
            if (found%size >= c_sizeof(found)) table => found
        else
            address = dlerror()  ! or the program would find our error
        end if
        is_absent = .not. associated(table)
    end subroutine

    recursive subroutine region_begin(name)
        character(len=*), intent(in) :: name
        procedure(begin_type), pointer :: begin
        if (.not. associated(table)) then
            if (.not. is_absent) call find_library()
            if (is_absent) return
        end if
        call c_f_procpointer(table%begin_padded, begin)
        call begin(name, len(name, c_int64_t))
    end subroutine

    recursive subroutine end_ops_64(name, ops)
        character(len=*), intent(in) :: name
        integer(c_int64_t), value :: ops
        procedure(end_type), pointer :: finish
        if (.not. associated(table)) return
        call c_f_procpointer(table%end_padded, finish)
        call finish(name, len(name, c_int64_t), max(ops, 0_c_int64_t))
    end subroutine

    recursive subroutine end_ops_32(name, ops)
        character(len=*), intent(in) :: name
        integer(c_int32_t), value :: ops
        call end_ops_64(name, int(ops, c_int64_t))
    end subroutine

    recursive subroutine region_end(name)
        character(len=*), intent(in) :: name
        call end_ops_64(name, 1_c_int64_t)
    end subroutine

end module
