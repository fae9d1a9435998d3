! An empty region inside another, with the markers of LIKWID, PAPI or perfregion.
program empty
#if defined(PAPI)
#define BEGIN(name) PAPIf_hl_region_begin(name, status)
#define FINISH(name) PAPIf_hl_region_end(name, status)
#elif defined(LIKWID)
#define BEGIN likwid_markerStartRegion
#define FINISH likwid_markerStopRegion
    use likwid
#else
#define BEGIN region_begin
#define FINISH region_end
    use perfregion
#endif
    integer :: i, status
    do i = 1, 15
        call BEGIN("outer")
        call BEGIN("empty")
        call FINISH("empty")
        call FINISH("outer")
    end do
end program
