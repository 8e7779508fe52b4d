// The only file that imports @stdlib. The build bundles it, so users install none of these packages.
import stdlibAcos from "@stdlib/math-base-special-acos";
import stdlibAcosh from "@stdlib/math-base-special-acosh";
import stdlibAsin from "@stdlib/math-base-special-asin";
import stdlibAsinh from "@stdlib/math-base-special-asinh";
import stdlibAtan from "@stdlib/math-base-special-atan";
import stdlibAtan2 from "@stdlib/math-base-special-atan2";
import stdlibAtanh from "@stdlib/math-base-special-atanh";
import stdlibCbrt from "@stdlib/math-base-special-cbrt";
import stdlibCos from "@stdlib/math-base-special-cos";
import stdlibCosh from "@stdlib/math-base-special-cosh";
import stdlibExp from "@stdlib/math-base-special-exp";
import stdlibExpm1 from "@stdlib/math-base-special-expm1";
import stdlibLn from "@stdlib/math-base-special-ln";
import stdlibLog1p from "@stdlib/math-base-special-log1p";
import stdlibLog2 from "@stdlib/math-base-special-log2";
import stdlibLog10 from "@stdlib/math-base-special-log10";
import stdlibPow from "@stdlib/math-base-special-pow";
import stdlibSin from "@stdlib/math-base-special-sin";
import stdlibSinh from "@stdlib/math-base-special-sinh";
import stdlibTan from "@stdlib/math-base-special-tan";
import stdlibTanh from "@stdlib/math-base-special-tanh";

type Unary = (x: number) => number;
type Binary = (x: number, y: number) => number;

// Annotated, so that the declaration file does not name the packages either.
export const acos: Unary = stdlibAcos;
export const acosh: Unary = stdlibAcosh;
export const asin: Unary = stdlibAsin;
export const asinh: Unary = stdlibAsinh;
export const atan: Unary = stdlibAtan;
export const atan2: Binary = stdlibAtan2;
export const atanh: Unary = stdlibAtanh;
export const cbrt: Unary = stdlibCbrt;
export const cos: Unary = stdlibCos;
export const cosh: Unary = stdlibCosh;
export const exp: Unary = stdlibExp;
export const expm1: Unary = stdlibExpm1;
export const ln: Unary = stdlibLn;
export const log10: Unary = stdlibLog10;
export const log1p: Unary = stdlibLog1p;
export const log2: Unary = stdlibLog2;
export const pow: Binary = stdlibPow;
export const sin: Unary = stdlibSin;
export const sinh: Unary = stdlibSinh;
export const tan: Unary = stdlibTan;
export const tanh: Unary = stdlibTanh;
