program regions
    use perfregion
    use, intrinsic :: iso_c_binding
    implicit none
    include "units.inc"
    character(len=200) :: built
    integer :: i

    write (built, "(a, i0)") "level ", 7
    do i = 1, 3
        call prepare_units(10)
        call region_begin("work")
        call perform_units()
        call region_end_ops("work", 16)
    end do
    call region_begin(built)
    call region_end_ops("level 7" // c_null_char, 2_c_int64_t**33)
    call descend(3)
    !$omp parallel num_threads(3)
    call region_begin("team")
    call region_end("team")
    !$omp end parallel
contains
    recursive subroutine descend(depth)
        integer, value :: depth
        call region_begin("descend")
        if (depth > 0) call descend(depth - 1)
        call prepare_units(2)
        call region_begin("after")
        call perform_units()
        call region_end("after")
        call region_end("descend")
    end subroutine
end program
