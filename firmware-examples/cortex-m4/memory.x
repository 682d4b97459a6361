/* All of an STM32F411CE's flash, and a quarter of its RAM: 32 KB.
   The stack comes first, so that an overflow faults instead of overwriting the statics. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 512K
  STACK : ORIGIN = 0x20000000, LENGTH = 31K
  RAM : ORIGIN = 0x20000000 + 31K, LENGTH = 1K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
