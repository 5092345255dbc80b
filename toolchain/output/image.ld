/* Lays out an image: header, constants, code. Addresses start at 0, so each is also a file offset.
 * lld fills three words of the header in the target's byte order, and link.c rewrites them. */
SECTIONS {
  .header 0 : {
    LONG(ingot.descriptor)
    LONG(ingot.code)
    LONG(MAX(MAX(ALIGNOF(.constants), ALIGNOF(ingot_text)), ALIGNOF(.text)))
    . = ingot.header_size;
  }
  .constants : { *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*) }
  /* i686 and ppc64le address constants from these tables, though they have no entries. */
  .got : { *(.got .got.plt .toc) }
  ingot.code = .;
  ingot_text : { *(ingot_text) }
  .text : { *(.text .text.*) }

  .state : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.* .tdata* .tbss* COMMON) }
  .relocations : { *(.rela.dyn .rel.dyn .rela.plt .rel.plt) }
  /DISCARD/ : {
    *(.dynamic .dynsym .dynstr .hash .gnu.hash .interp .eh_frame .ARM.exidx* .ARM.extab* .note.*)
    *(.ingot_map)
  }
}
ASSERT(SIZEOF(.state) == 0, "an image cannot have writable data")
ASSERT(SIZEOF(.relocations) == 0, "an image cannot have relocations")
