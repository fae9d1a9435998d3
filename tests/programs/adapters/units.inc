interface
    subroutine prepare_units(units) bind(c)
        use, intrinsic :: iso_c_binding
        integer(c_int), value :: units
    end subroutine
    subroutine perform_units() bind(c)
    end subroutine
end interface
