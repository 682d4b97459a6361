//! All that is particular to the STM32F411: its USART2, on pins PA2 (out) and PA3 (in).

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use stm32f4::stm32f411::{Peripherals, USART2};

/// The internal oscillator, which runs from reset.
const CLOCK_HERTZ: u32 = 16_000_000;
const BAUD: u32 = 115_200;
const TIMER_MAX: u32 = 0xFF_FFFF;

pub struct Uart(USART2);

/// A byte, and whether the UART lost or garbled anything since the last one.
pub struct Received {
    pub byte: u8,
    pub damaged: bool,
}

/// Starts the UART and the timer of [`count_cycles`].
pub fn start() -> Uart {
    let mut timer = cortex_m::Peripherals::take().expect("the board starts once").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TIMER_MAX);
    timer.clear_current();
    timer.enable_counter();

    let chip = Peripherals::take().expect("the board starts once");
    chip.RCC.ahb1enr().modify(|_, clocks| clocks.gpioaen().enabled());
    chip.RCC.apb1enr().modify(|_, clocks| clocks.usart2en().enabled());
    // The errata ask for this wait between starting a clock and using its peripheral.
    cortex_m::asm::dsb();
    chip.GPIOA.afrl().modify(|_, pins| pins.afrl2().af7().afrl3().af7());
    chip.GPIOA.moder().modify(|_, pins| pins.moder2().alternate().moder3().alternate());
    let sixteenths = ((CLOCK_HERTZ + BAUD / 2) / BAUD) as u16;
    chip.USART2.brr().write(|divider| {
        divider.div_mantissa().set(sixteenths / 16).div_fraction().set(sixteenths as u8 % 16)
    });
    chip.USART2.cr1().write(|control| control.ue().enabled().te().enabled().re().enabled());
    Uart(chip.USART2)
}

/// Runs `work`, and counts its cycles modulo 2²⁴.
pub fn count_cycles<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let start = SYST::get_current();
    let result = work();
    (result, start.wrapping_sub(SYST::get_current()) & TIMER_MAX)
}

impl Uart {
    pub fn receive(&mut self) -> Received {
        loop {
            let status = self.0.sr().read();
            if status.rxne().bit_is_set() {
                let damaged = status.ore().bit_is_set() || status.fe().bit_is_set();
                return Received { byte: self.0.dr().read().dr().bits() as u8, damaged };
            }
        }
    }

    pub fn send(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            while self.0.sr().read().txe().bit_is_clear() {}
            self.0.dr().write(|data| data.dr().set(byte.into()));
        }
    }
}
