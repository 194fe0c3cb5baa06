"""The system calls that confined code may make on Linux.

Landlock guards the contents of files. This closes what it leaves open: sockets, files' modes and
times, other processes, ways out of the process group, and all that only root could do.
"""

import errno
import os
import socket
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev sendfile lseek close close_range
    dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate fadvise64 flock creat getdents64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getsockopt shutdown
    fork vfork execve wait4 waitid exit exit_group futex rseq set_robust_list set_tid_address
    arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall
    pause alarm setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid
    getrlimit getrusage getrandom uname sysinfo
"""
# These succeed and do nothing, so that shutil.copy or start_new_session=True costs no marks.
IGNORED = "chmod fchmod fchmodat utimensat listxattr llistxattr flistxattr setsid setpgid"
REFUSED = "socket truncate link linkat chown fchownat"
LOW_WORD = 0xFFFFFFFF  # the kernel reads no more of an int
NEW_NAMESPACE_OR_PARENT = 0x7E028000
SET_OWNER = (8, 15)  # F_SETOWN and F_SETOWN_EX, which aim a signal at any process


def restrict_syscalls(*, are_signals_confined: bool) -> None:
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)  # which makes libc try an older call
    for name in ALLOWED.split():
        with suppress(ValueError):  # some exist on x86 and not on ARM
            rules.allow(name)
    for names, code in ((IGNORED, 0), (REFUSED, errno.EPERM)):
        for name in names.split():
            with suppress(ValueError):
                rules.errno(name, code)
    for name in ("kill", "tgkill"):
        rules.allow(name, args={} if are_signals_confined else {0: os.getpid()})
        rules.errno(name, errno.EPERM)
    # Before Linux 6.2, Landlock lets a file that may only be read be emptied as it is opened.
    for name, flags in (("open", 1), ("openat", 2)):
        with suppress(ValueError):
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                emptying = _masked(flags, mode | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)
                rules.errno(name, errno.EACCES, args=emptying)
            rules.allow(name)
    for command in SET_OWNER:
        rules.errno("fcntl", errno.EPERM, args=_masked(1, command))
    rules.allow("fcntl")
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.allow("ioctl", args=_masked(1, request))
    rules.errno("ioctl", errno.ENOTTY)
    rules.allow("socketpair", args=_masked(1, socket.SOCK_STREAM, 0xF))
    rules.allow("clone", args=_masked(0, 0, NEW_NAMESPACE_OR_PARENT))
    rules.allow("prlimit64", args={0: 0, 2: 0})  # to read its own limits
    rules.load()


def _masked(argument: int, value: int, mask: int = LOW_WORD) -> list[ArgCmp]:
    return [ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)]
