// The generated Go types, with one namespace per Go package.
export type * from '../../wailsjs/go/models';
