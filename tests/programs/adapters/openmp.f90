! Regions with and without an `if` clause, and a task. It needs no Fortran runtime.
function main() bind(c) result(status)
    use iso_c_binding, only: c_int
    implicit none
    integer(c_int) :: status
    integer, volatile :: calls, wide
    integer :: round

    calls = 0

    !$omp parallel num_threads(3) reduction(+:calls)
    calls = calls + 1
    !$omp end parallel
    do round = 0, 1
        wide = round
        !$omp parallel num_threads(3) if(wide == 1)
        !$omp atomic
        calls = calls + 1
        !$omp end parallel
    end do

    !$omp task shared(calls)
    calls = calls + 1
    !$omp end task
    !$omp taskwait
    status = calls - 8
end function
