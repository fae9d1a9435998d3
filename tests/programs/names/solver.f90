! Each procedure is called 20 times. Its count is 1,000 by reference, or 7 by value.
module solver
contains
  subroutine sweep(n, x)
    integer :: n
    real(8) :: x(n)
    x = x * 0.5d0
  end subroutine

  subroutine mixed(weight, shift, small, n, x)
    real(8) :: weight
    real(8), value :: shift
    integer, value :: small
    integer(8) :: n
    real(8) :: x(n)
    x = x * weight + shift + small
  end subroutine
end module

subroutine legacy(n, x)
  integer :: n
  real(8) :: x(n)
  x = x + 1
end subroutine

program app
  use solver
  real(8) :: x(1000) = 1
  do i = 1, 20
    call sweep(1000, x)
    call mixed(0.5d0, 1d0, 7, 1000_8, x)
    call legacy(1000, x)
  end do
  print *, x(1) > 0
end program
