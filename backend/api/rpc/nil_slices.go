package rpc

import "reflect"

// ReplaceNilSlices returns value with every nil slice replaced by an empty one, because lists in
// the API are never null.
func ReplaceNilSlices[T any](value T) T {
	allocateNilSlices(reflect.ValueOf(&value).Elem())
	return value
}

func allocateNilSlices(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			allocateNilSlices(value.Elem())
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				allocateNilSlices(field)
			}
		}
	case reflect.Slice:
		if value.IsNil() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			allocateNilSlices(value.Index(i))
		}
	}
}
