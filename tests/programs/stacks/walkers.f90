! Prints libgfortran's backtrace from inside two hooked calls.
subroutine inner() bind(c)
  call backtrace()
  print *, 'inner'
end subroutine

subroutine outer() bind(c)
  interface
    subroutine inner() bind(c)
    end subroutine
  end interface
  call inner()
  print *, 'outer'
end subroutine

program walkers
  interface
    subroutine outer() bind(c)
    end subroutine
  end interface
  call outer()
end program
