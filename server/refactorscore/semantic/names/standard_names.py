"""Names that the languages and their standard libraries define, which no workspace index holds."""

from __future__ import annotations

from refactorscore.syntax.languages import Language
from refactorscore.syntax.patterns import word_set

C_TYPE_KEYWORDS = word_set(
    """auto bool char const double enum float int long register short signed static struct typedef union
    unsigned void volatile _Atomic _Bool _Complex"""
)
_C_KEYWORDS = C_TYPE_KEYWORDS | word_set(
    """alignas alignof asm break case constexpr continue default do else extern false for goto if inline
    nullptr restrict return sizeof static_assert switch thread_local true typeof typeof_unqual while"""
)
_CPP_KEYWORDS = _C_KEYWORDS | word_set(
    """and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield compl
    concept const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable
    namespace new noexcept not not_eq operator or or_eq private protected public reinterpret_cast requires
    static_cast template this throw try typeid typename using virtual wchar_t xor xor_eq"""
)
_JAVA_KEYWORDS = word_set(
    """_ abstract assert boolean break byte case catch char class const continue default do double else enum
    extends false final finally float for goto if implements import instanceof int interface long native new
    null package permits private protected public record return sealed short static strictfp super switch
    synchronized this throw throws transient true try var void volatile while yield"""
)
KEYWORDS = {Language.C: _C_KEYWORDS, Language.CPP: _CPP_KEYWORDS, Language.JAVA: _JAVA_KEYWORDS}

BORROWING_FUNCTIONS = word_set(
    """accept access atof atoi atol atoll bind chdir chmod clock_gettime connect fopen fprintf fputs fread
    frexp fscanf fstat fwrite getrlimit getrusage getsockname getsockopt gettimeofday lstat memcmp mkdir
    mkstemp mktime modf nanosleep open perror pipe poll pread printf puts pwrite qsort read recv remove
    rename rmdir scanf select send setrlimit setsockopt sigaction sigaddset sigemptyset snprintf sprintf
    sscanf stat strcasecmp strcmp strcoll strcspn strdup strftime strlen strncasecmp strncmp strnlen strspn
    time unlink vfprintf vsnprintf waitpid write FD_CLR FD_ISSET FD_SET FD_ZERO"""
)
"""They keep no pointer to an argument once they return."""
FILLING_FUNCTIONS = word_set("bzero fgets memcpy memmove memset strcat strcpy strncat strncpy")
"""They keep none either, but return one."""
C_FUNCTIONS = (
    BORROWING_FUNCTIONS
    | FILLING_FUNCTIONS
    | word_set(
        """_exit abort abs acos alarm asin atan atan2 atexit bsearch calloc ceil clearerr clock close closedir
        cos difftime div dlclose dlopen dlsym dup dup2 execve exit exp fabs fclose fcntl fdopen feof ferror
        fflush fgetc fileno floor fmod fork fputc free freopen fseek fsync ftell ftruncate getc getchar getenv
        getline getpid gmtime htonl htons index ioctl isalnum isalpha isatty iscntrl isdigit isfinite isgraph
        isinf islower isnan isprint ispunct isspace isupper isxdigit kill labs ldexp link listen llabs
        localtime log log10 log2 longjmp lseek main malloc memchr mmap munmap ntohl ntohs opendir pause pow
        putc putchar raise rand random readdir realloc rewind round setbuf setenv setlocale setvbuf shutdown
        signal sin sleep socket sqrt srand strchr strerror strpbrk strrchr strstr strtod strtof strtok strtol
        strtold strtoll strtoul strtoull sync system tan tmpfile tolower toupper trunc ungetc usleep wait"""
    )
)
"""All take their arguments by value."""
PLAIN_MACROS = word_set(
    """assert offsetof static_assert FD_CLR FD_ISSET FD_SET FD_ZERO INT32_C INT64_C S_ISBLK S_ISCHR S_ISDIR
    S_ISFIFO S_ISLNK S_ISREG S_ISSOCK UINT32_C UINT64_C WEXITSTATUS WIFEXITED WIFSIGNALED WTERMSIG"""
)
"""Standard function-like macros that hide no jump and no declaration."""
OBJECT_MACROS = word_set("EOF NULL errno linux stderr stdin stdout unix")
PLACE_NAMES = word_set(
    """__COUNTER__ __FUNCSIG__ __FUNCTION__ __LINE__ __PRETTY_FUNCTION__ __builtin_FUNCTION __builtin_LINE
    __func__ source_location"""
)
"""Their value depends on where they stand."""
FRAME_NAMES = word_set(
    """__asm __asm__ __builtin_alloca __builtin_frame_address __builtin_return_address _alloca _setjmp
    alloca asm backtrace co_await co_return co_yield g_alloca g_alloca0 g_newa g_newa0 getcontext
    pthread_cleanup_pop pthread_cleanup_push setjmp sigsetjmp strdupa strndupa va_arg va_copy va_end va_list
    va_start vfork"""
)
"""They work on the stack frame of the function that holds them."""
JAVA_FRAME_NAMES = word_set("StackWalker getAllStackTraces getCallerClass getClassContext getStackTrace")

CPP_READERS = word_set(
    """append assign at compare count erase find find_first_of find_last_of insert push
    push_back push_front put reserve resize rfind string substr to_string const_cast dynamic_cast
    reinterpret_cast static_cast"""
)
"""Standard functions and members that copy a scalar argument."""
CPP_OVERLOADED = word_set(
    """abs begin ceil clamp count distance end exp find floor log max min pow round size sqrt to_string"""
)
"""Without a qualifier, these may mean the standard library's overloads beside the workspace's own."""
CPP_INHERITED = word_set("overflow pbackfail seekoff seekpos setbuf sync uflow underflow what xsgetn xsputn")
JAVA_INHERITED = word_set(
    """clone equals finalize getClass hashCode name notify notifyAll ordinal readObject readObjectNoData
    readResolve toString valueOf values wait writeObject writeReplace"""
)

JAVA_UNCHECKED = word_set(
    """ArithmeticException ArrayIndexOutOfBoundsException AssertionError ClassCastException
    ConcurrentModificationException Error IllegalArgumentException IllegalStateException
    IndexOutOfBoundsException LinkageError NoSuchElementException NullPointerException NumberFormatException
    OutOfMemoryError RuntimeException SecurityException StackOverflowError StringIndexOutOfBoundsException
    UncheckedIOException UnsupportedOperationException"""
)
JAVA_QUIET_TYPES = JAVA_UNCHECKED | word_set(
    """ArrayDeque ArrayList Arrays AtomicBoolean AtomicInteger AtomicLong AtomicReference BigDecimal
    BigInteger BitSet Boolean Buffer Byte ByteBuffer Character CharSequence Cloneable Collection Collections
    Collectors Comparable Comparator ConcurrentHashMap ConcurrentMap Deque Double Duration Entry EnumMap
    EnumSet Enumeration Exception Float HashMap HashSet Hashtable IOException Instant Integer Iterable
    Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Logger Long Map Map.Entry Math Matcher
    NavigableMap NavigableSet Number Object Objects Pattern Queue Random Runnable Serializable Set Short
    SortedMap SortedSet String StringBuffer StringBuilder StringJoiner System Throwable TreeMap TreeSet UUID
    Calendar Date LocalDate LocalDateTime Stack Vector"""
)
"""Their methods throw no checked exception, but for `wait` and those that take the name of a charset."""

JAVA_THROWN = {
    **dict.fromkeys(
        word_set(
            """BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter Closeable
            DataOutputStream FileInputStream FileOutputStream FileReader FileWriter Files InputStream
            InputStreamReader OutputStream OutputStreamWriter RandomAccessFile Reader ServerSocket Socket
            DataInputStream StringReader Writer"""
        ),
        "IOException",
    ),
    **dict.fromkeys(word_set("PreparedStatement ResultSet"), "SQLException"),
    **dict.fromkeys(word_set("BlockingQueue CountDownLatch Thread"), "InterruptedException"),
}
"""Library types with the only checked exception that their methods throw, but for `wait` and `clone`."""
