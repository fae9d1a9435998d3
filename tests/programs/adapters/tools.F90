! LIKWID's and PAPI's markers, from Fortran.
program tools
    use likwid
    implicit none
    include "units.inc"
    character(len=300) :: padded
    character(len=5000) :: very_padded
    double precision :: events(2), seconds
    integer :: i, status, event_count, calls

    padded = "likwid"
    very_padded = "padded"
    call likwid_markerInit()
    call likwid_markerRegisterRegion("likwid")
    do i = 1, 3
        call prepare_units(10)
        call likwid_markerStartRegion("likwid")
        call perform_units()
        call likwid_markerStopRegion(padded)

        call prepare_units(10)
        call PAPIf_hl_region_begin("papi", status)
        call perform_units()
        call PAPIf_hl_region_end("papi  ", status)
        if (status /= 0) stop 1
    end do
    call PAPIf_hl_region_begin(very_padded, status)
    call PAPIf_hl_read("padded", status)
    if (status /= 0) stop 2
    call PAPIf_hl_region_end("padded", status)
    call PAPIf_hl_stop(status)
    if (status /= 0) stop 3

    event_count = 2
    call likwid_markerGetRegion(padded, event_count, events, seconds, calls)
    print *, calls, event_count, events(1)
    call likwid_markerClose()
end program
