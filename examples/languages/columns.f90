! gfortran -O2 ../../markers/fortran/perfregion.f90 columns.f90 -o columns && perfregion run ./columns
program columns
    use perfregion
    implicit none
    integer, parameter :: n = 2000
    real, allocatable :: matrix(:, :)
    real :: totals(2)
    integer :: i

    allocate (matrix(n, n))
    call random_number(matrix)
    totals = 0

    call region_begin("by column")
    do i = 1, n
        totals(1) = totals(1) + sum(matrix(:, i))
    end do
    call region_end_ops("by column", size(matrix))

    call region_begin("by row")
    do i = 1, n
        totals(2) = totals(2) + sum(matrix(i, :))
    end do
    call region_end_ops("by row", size(matrix))
    print *, totals
end program
