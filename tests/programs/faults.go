// As many page faults as the argument says, on a thread other than the first.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

const stride = 65536

func main() {
	runtime.LockOSThread()
	units, _ := strconv.Atoi(os.Args[1])
	pages, err := syscall.Mmap(-1, 0, units*stride, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		panic(err)
	}
	syscall.Madvise(pages, syscall.MADV_NOHUGEPAGE)
	done := make(chan bool)
	go func() {
		for at := 0; at < len(pages); at += stride {
			pages[at] = 1
		}
		done <- true
	}()
	<-done
	os.Exit(3)
}
